const { skill } = require("./skill.js");

exports.main = skill({
  async LaunchRequest(_slots, { IP, PORT }) {
    const reply = await fetch(`http://${IP}:${PORT}/`, { method: "POST", body: JSON.stringify({ req_switch: "ON" }) });
    return reply.text();
  },
});
