require("dotenv").config({ quiet: true });

exports.main = ({ name }) => ({ greeting: `${process.env.WORD}, ${name}` });
