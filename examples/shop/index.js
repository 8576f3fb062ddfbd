const express = require("express");

const products = [{ name: "Sparkler", cents: 250 }];
const app = express();

app.get("/", (_request, response) => response.send("Welcome to the shop\n"));
app.get("/products", (_request, response) => response.json(products));
app.get("/admin", (request, response) => {
  const token = process.env.ADMIN_TOKEN;
  if (token && request.get("x-token") === token) response.send("Hello, admin\n");
  else response.status(403).send("Not for you\n");
});

app.listen(process.env.PORT ?? 3000);
