import { machineContract } from "./machine.ts";
import { useProbeHost } from "./probe-host.ts";

machineContract(useProbeHost("process"), { hasGuests: false });
