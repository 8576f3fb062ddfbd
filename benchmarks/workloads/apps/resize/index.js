// Makes a thumbnail of the image that it is sent.
const express = require("express");
const sharp = require("sharp");

const app = express();
app.post("/thumbnails", express.raw({ type: "image/*", limit: "5mb" }), async (request, response) => {
  response.type("png").send(await sharp(request.body).resize(160).png().toBuffer());
});

app.listen(process.env.PORT ?? 3000, "127.0.0.1");
