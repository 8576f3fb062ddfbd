import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { findDjangoSite } from "@fireworks/annotator";
import type { Job } from "../job.ts";
import type { BuildStep } from "../project.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { PYTHON, VENV } from "./environment.ts";

const SETTINGS_FAILED = "The settings could not be loaded: ";

/** Without a STATIC_ROOT in the function's folder there is nowhere to collect to, and the agent serves each app's own files. */
const COLLECT_STATIC = `
import os, sys
try:
    import django
    from django.conf import settings
    django.setup()
except Exception as error:
    print(f"${SETTINGS_FAILED}{error!r}")
    sys.exit()
from django.apps import apps
from django.core.management import call_command
target = settings.STATIC_ROOT and os.path.abspath(settings.STATIC_ROOT)
if apps.is_installed("django.contrib.staticfiles") and target and target.startswith(os.getcwd() + os.sep):
    call_command("collectstatic", interactive=False, skip_checks=True)
`;

/** Collects the static files of a Django site, if the project is one. */
export function djangoSteps(job: Job): BuildStep[] {
  const site = findDjangoSite(job.source);
  if (!site) return [];
  const { root } = job.place;
  const { manageFile, settings } = site;

  async function run(tools: Toolbox): Promise<void> {
    const own = join(root, VENV, "bin/python");
    const folders = [dirname(manageFile), "src"].map((folder) => join(root, folder));
    const env = { DJANGO_SETTINGS_MODULE: settings, PYTHONPATH: folders.join(":"), ...job.version.env };
    const output = await tools.run(existsSync(own) ? own : PYTHON, ["-c", COLLECT_STATIC], {
      env,
      name: "collectstatic",
    });
    const failure = output.split("\n").find((line) => line.startsWith(SETTINGS_FAILED));
    if (!failure) return;
    job.warnings.push(
      `collectstatic did not run, so static files are served from the apps' own folders. ${failure.slice(0, 300)}. ` +
        "A build sees --env and --build-secret, and not --secret.",
    );
  }
  return [{ stage: "collect static files", run }];
}
