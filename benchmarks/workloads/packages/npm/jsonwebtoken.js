const jwt = require("jsonwebtoken");

exports.main = ({ name }) => {
  const token = jwt.sign({ name }, "a key for the survey", { expiresIn: "1h" });
  return { greeting: `Hello, ${jwt.verify(token, "a key for the survey").name}` };
};
