// Prices an order from the products in PostgreSQL.
const express = require("express");
const { Pool } = require("pg");
const { z } = require("zod");

const Order = z.object({
  email: z.email(),
  lines: z.array(z.object({ sku: z.string().regex(/^p\d+$/), quantity: z.int().positive() })).min(1),
});

const database = new Pool({ connectionString: process.env.DATABASE_URL });
const app = express();
app.use(express.json());

app.post("/orders", async (request, response) => {
  const { data: order, error } = Order.safeParse(request.body);
  if (error) return response.status(400).json({ error: z.prettifyError(error) });
  const skus = order.lines.map(({ sku }) => sku);
  const { rows } = await database.query("SELECT sku, cents FROM products WHERE sku = ANY($1)", [skus]);
  const prices = new Map(rows.map(({ sku, cents }) => [sku, cents]));
  const cents = order.lines.reduce((total, { sku, quantity }) => total + quantity * prices.get(sku), 0);
  return response.json({ email: order.email, cents });
});

app.listen(process.env.PORT ?? 3000, "127.0.0.1");
