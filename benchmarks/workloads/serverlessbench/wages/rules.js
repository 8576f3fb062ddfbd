const ROLES = ["staff", "teamleader", "manager"];

module.exports = {
  TAX: 0.0387,
  INSURANCE: 1500,
  ROLES,
  byRole: (figure) => Object.fromEntries(ROLES.map((role) => [role, figure(role)])),
};
