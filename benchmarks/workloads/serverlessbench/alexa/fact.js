const { skill } = require("./skill.js");

const FACTS = [
  "Light from the Sun takes about eight minutes to reach us.",
  "Neptune has gone round the Sun once since it was found.",
  "Saturn is less dense than water.",
  "Mars has two moons.",
  "Uranus rolls along on its side.",
];
const tell = () => `Here is your fact: ${FACTS[Math.floor(Math.random() * FACTS.length)]}`;

exports.main = skill({ LaunchRequest: tell, GetNewFactIntent: tell });
