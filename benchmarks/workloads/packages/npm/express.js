const express = require("express");

const app = express();
app.use(express.json());
app.post("/", (request, response) => response.json({ greeting: `Hello, ${request.body.name}` }));
app.listen(3000);
