const nano = require("nano");
const { skill } = require("./skill.js");

/** There is one document for each place. */
async function open(place, { COUCHDB_URL, DATABASE }) {
  const database = nano(COUCHDB_URL).use(DATABASE);
  const orNew = (error) => (error.statusCode === 404 ? { _id: place, items: [] } : Promise.reject(error));
  return { database, list: await database.get(place).catch(orNew) };
}

const speak = ({ _id, items }) =>
  items.length > 0 ? `For ${_id}, bring ${items.join(", ")}.` : `You need nothing for ${_id}.`;

exports.main = skill({
  LaunchRequest: () => "Name an item and a place.",
  async AddItemIntent({ item, place }, parameters) {
    const { database, list } = await open(place, parameters);
    if (!list.items.includes(item)) {
      list.items.push(item);
      await database.insert(list);
    }
    return speak(list);
  },
  RetrieveItemIntent: async ({ place }, parameters) => speak((await open(place, parameters)).list),
});
