// Renders a catalogue with React on the server.
const express = require("express");
const { createElement: element } = require("react");
const { renderToString } = require("react-dom/server");

const PER_PAGE = 50;
const money = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const products = Array.from({ length: 500 }, (_, id) => ({ id, name: `Product ${id}`, cents: 100 * id + 99 }));

function Product({ id, name, cents }) {
  const link = element("a", { href: `/products/${id}` }, name);
  return element("li", { className: "product" }, link, element("span", null, money.format(cents / 100)));
}

function Catalogue({ page }) {
  const shown = products.slice((page - 1) * PER_PAGE, page * PER_PAGE);
  const items = shown.map((product) => element(Product, { key: product.id, ...product }));
  const head = element("head", null, element("title", null, `Page ${page}`));
  return element("html", { lang: "en" }, head, element("body", null, element("ul", null, items)));
}

const app = express();
app.get("/catalogue/:page", (request, response) => {
  response.send(`<!doctype html>${renderToString(element(Catalogue, { page: Number(request.params.page) }))}`);
});

app.listen(process.env.PORT ?? 3000, "127.0.0.1");
