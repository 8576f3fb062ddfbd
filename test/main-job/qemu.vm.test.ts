import { testMainJob } from "./main-job.ts";

testMainJob({ FW_VMM: "qemu" });
