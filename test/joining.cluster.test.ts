import { invokerTopic, parseSettings } from "@fireworks/core";
import { pino } from "pino";
import { expect, test, vi } from "vitest";
import { createKafkaBus } from "../packages/bus/src/kafka/kafka-bus.ts";
import { Reader } from "../packages/bus/src/kafka/reader.ts";
import { startScriptedInvoker } from "../packages/controller/test/scripted-invoker.ts";
import { takeOver } from "../packages/delivery/src/takeover.ts";
import { openSqliteStore } from "../packages/store/src/sqlite/sqlite-store.ts";
import { folderWith } from "./support/folder.ts";
import { eventually } from "./support/platform.ts";
import { useServices } from "./support/services.ts";

const services = useServices(["kafka"]);

/** A shorter journal is not trimmed. */
const EARLIER_MESSAGES = 1000;

const openBus = () => createKafkaBus(parseSettings(services.variables).kafka, {}, () => {});

test.for(["before", "after"])(
  "an invoker comes back though a takeover trims its topic %s it has looked where to read",
  async (when) => {
    const invokerId = `trimmed-${when}`;
    const topic = invokerTopic(invokerId);
    await using store = await openSqliteStore(folderWith());
    await using controllersBus = openBus();
    await using invokersBus = openBus();
    const shared = { invokerId, store, log: pino({ level: "silent" }) };
    const heartbeat = () => controllersBus.toInvokers.publish(topic, { type: "settled", calls: [] });
    await Promise.all(Array.from({ length: EARLIER_MESSAGES }, heartbeat));
    await using _takeover = await takeOver({ ...shared, bus: controllersBus }, 0, async () => {});

    const openReader = Reader.open;
    using opening = vi.spyOn(Reader, "open").mockImplementationOnce(async (options) => {
      const untrimmed = await options.look();
      const trimmed = await eventually(async () => {
        const positions = await options.look();
        expect(positions.first).toBeGreaterThanOrEqual(untrimmed.next);
        return positions;
      });
      const look = vi.fn(options.look).mockResolvedValueOnce(when === "before" ? trimmed : untrimmed);
      return openReader({ ...options, look });
    });
    await using invoker = await startScriptedInvoker({ ...shared, bus: invokersBus });
    expect(opening).toHaveBeenCalledOnce();

    await eventually(async () => {
      await controllersBus.toInvokers.publish(topic, { type: "regrant" });
      expect(invoker.received("regrant")).not.toEqual([]);
    });
  },
);
