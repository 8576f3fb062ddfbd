const { Pool } = require("pg");

const pool = new Pool({ connectionString: process.env.DATABASE_URL });
exports.main = async ({ name }) => (await pool.query("select 'Hello, ' || $1 as greeting", [name])).rows[0];
