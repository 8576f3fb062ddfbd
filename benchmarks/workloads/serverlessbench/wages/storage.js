const nano = require("nano");
const { byRole } = require("./rules.js");

exports.write = ({ COUCHDB_URL, COUCHDB_DATABASE, ...person }) =>
  nano(COUCHDB_URL)
    .use(COUCHDB_DATABASE)
    .insert({ _id: `id${person.id}`, "wage-person": person });

/** Gets the document that changed, and sums up all of them. */
exports.fillUp = async ({ COUCHDB_URL, COUCHDB_DATABASE, "wage-person": changed }) => {
  const database = nano(COUCHDB_URL).use(COUCHDB_DATABASE);
  const documents = await Promise.all((await database.list()).rows.map(({ id }) => database.get(id)));
  const people = documents.map((document) => document["wage-person"]);
  const inRole = (role) => people.filter((person) => person.role === role);
  const sum = (some, field) => some.reduce((total, person) => total + person[field], 0);
  const counts = Object.entries(byRole((role) => inRole(role).length)).map(([role, count]) => [
    `${role}-number`,
    count,
  ]);
  return {
    total: { statistics: { total: sum(people, "total"), ...Object.fromEntries(counts) } },
    base: { statistics: byRole((role) => sum(inRole(role), "base")) },
    merit: { statistics: byRole((role) => sum(inRole(role), "merit")) },
    operator: changed.operator,
  };
};

exports.saveResult = async ({ COUCHDB_URL, COUCHDB_DATABASE_STATISTICS, ...statistics }) => {
  console.log(`wage analysis result: ${JSON.stringify(statistics)}`);
  const database = nano(COUCHDB_URL).use(COUCHDB_DATABASE_STATISTICS);
  const { _rev } = await database
    .get("statistics")
    .catch((error) => (error.statusCode === 404 ? {} : Promise.reject(error)));
  return database.insert({ _id: "statistics", _rev, statistics });
};
