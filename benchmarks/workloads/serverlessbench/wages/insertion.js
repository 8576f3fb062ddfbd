const openwhisk = require("openwhisk");
const { INSURANCE, ROLES, TAX } = require("./rules.js");

const call = (name, params) => openwhisk().actions.invoke({ name, params, blocking: true, result: true });

async function checkAndPassOn({ id, name, role, base, merit, operator }) {
  const isValid =
    [id, operator].every(Number.isFinite) &&
    typeof name === "string" &&
    ROLES.includes(role) &&
    [base, merit].every((sum) => /^\d{1,8}$/.test(sum));
  if (isValid) await call("wage-format", { id, name, role, base, merit, operator });
  else console.log("The wage is not valid.");
}

/** As in the original, it replies at once, and the chain goes on after the reply. */
exports.insert = (wage) => {
  checkAndPassOn(wage).catch(console.error);
  return {};
};

exports.format = (wage) => {
  const earned = wage.base + wage.merit;
  return call("wage-db-writer", { ...wage, INSURANCE, total: earned + INSURANCE, realpay: (1 - TAX) * earned });
};
