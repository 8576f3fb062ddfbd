const knex = require("knex")({ client: "pg", connection: process.env.DATABASE_URL });

exports.main = ({ name = "world" }) => knex.first(knex.raw("'Hello, ' || ? as greeting", [name]));
