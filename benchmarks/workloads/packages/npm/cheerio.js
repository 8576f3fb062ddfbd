const cheerio = require("cheerio");

exports.main = ({ name = "world" }) => {
  const $ = cheerio.load("<h2>Hello, <b></b></h2>");
  $("b").text(name);
  return { greeting: $("h2").text() };
};
