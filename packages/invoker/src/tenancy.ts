import { FwError, OPERATOR_NAMESPACE, type Settings } from "@fireworks/core";
import type { Templates } from "@fireworks/snapshotter";

/** Whose work this host may take. Without a boundary, a tenant's code could do all that the operator can. */
export class Tenancy {
  readonly takesTenants: boolean;
  readonly #sandbox: string;

  constructor({ name, accel, isBoundary }: Templates["sandbox"], { trustsTenants }: Pick<Settings, "trustsTenants">) {
    this.takesTenants = isBoundary || trustsTenants;
    this.#sandbox = accel === "none" ? name : `${name}, ${accel}`;
  }

  /** Throws unless the namespace's functions and calls may run here. */
  admit(namespace: string): void {
    if (this.takesTenants || namespace === OPERATOR_NAMESPACE) return;
    throw new FwError(
      "NO_BOUNDARY",
      `This host's sandbox (${this.#sandbox}) is no security boundary, so it runs nothing for the namespace "${namespace}".`,
    );
  }
}
