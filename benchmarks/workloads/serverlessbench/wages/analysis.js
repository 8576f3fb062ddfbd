const { byRole, TAX } = require("./rules.js");

exports.total = (sums) => ({ ...sums, statistics: { total: sums.total.statistics.total } });

exports.realPay = (sums) => {
  const { base, merit, total } = sums;
  const average = (role) => {
    const count = total.statistics[`${role}-number`];
    return count === 0 ? 0 : ((1 - TAX) * (base.statistics[role] + merit.statistics[role])) / count;
  };
  return { ...sums, statistics: { ...sums.statistics, "average-realpay": byRole(average) } };
};

exports.meritPercent = ({ base, merit, statistics, operator }) => {
  const share = (role) => (base.statistics[role] === 0 ? 0 : merit.statistics[role] / base.statistics[role]);
  return { statistics: { ...statistics, "average-merit-percent": byRole(share) }, operator };
};
