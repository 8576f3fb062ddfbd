/** Keeps imports pointing one way. docs/architecture.md draws these layers. */

/** All of `runtimes` but the builder, which is bundled with the packages that it imports. */
const AGENTS = "runtimes/(?:node|python|pipeline-stages)";

/** A package may import only from the layers before its own. */
const LAYERS = [
  ["packages/core"],
  ["packages/native", "packages/bus", "packages/store", "packages/placement", "packages/console", AGENTS],
  ["packages/network", "packages/delivery", "packages/streams", "packages/pipelines", "annotator"],
  ["packages/sandbox", "packages/jobs", "runtimes/builder"],
  ["packages/builder", "deploy"],
  ["snapshotter"],
  ["packages/controller", "packages/invoker"],
  ["packages/cli", "benchmarks"],
  ["packages/daemon"],
];

const anyOf = (folders) => `^(?:${folders.join("|")})/`;
const SOURCE = anyOf(LAYERS.flat());

const layerRules = LAYERS.flatMap((layer, index) =>
  layer.map((folder) => ({
    name: "imports-point-down",
    severity: "error",
    from: { path: anyOf([folder]) },
    to: { path: anyOf(LAYERS.slice(index).flat()), pathNot: anyOf([folder]) },
  })),
);

export default {
  forbidden: [
    ...layerRules,
    {
      name: "every-package-has-a-layer",
      severity: "error",
      from: { path: "^packages/", pathNot: SOURCE },
      to: {},
    },
    { name: "no-circles", severity: "error", from: {}, to: { circular: true } },
    {
      name: "imports-resolve",
      comment: "An import that is not followed could hide a circle.",
      severity: "error",
      from: {},
      to: { couldNotResolve: true },
    },
    {
      name: "guests-take-only-types",
      comment: "Code that runs in a guest is bundled or uploaded without the host's packages.",
      severity: "error",
      from: { path: anyOf([AGENTS]) },
      to: { path: SOURCE, pathNot: "^runtimes/", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "the-cli-is-a-client",
      comment: "It takes the types of the API's replies from the controller, and runs none of the platform's code.",
      severity: "error",
      from: { path: "^packages/cli/" },
      to: { path: SOURCE, pathNot: "^packages/(?:cli|core|pipelines)/", dependencyTypesNot: ["type-only"] },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "/test/" },
    // Imports of types count too.
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
