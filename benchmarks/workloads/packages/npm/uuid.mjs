import { v4 } from "uuid";

export const main = ({ name }) => ({ greeting: `Hello, ${name}`, id: v4() });
