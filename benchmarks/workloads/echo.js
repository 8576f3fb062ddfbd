exports.main = ({ id = 0 }) => ({ id });
