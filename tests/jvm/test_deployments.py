"""The verdict on random images with manifests, against what their JVMs do in a chroot."""

import collections
import hashlib
import json
import os
import random
import re
import unittest

from tests.images import REF_NAME, configuration, layer
from tests.jvm.chroot import base_layer, contain, shop, store
from tests.jvm.deployments import Deployment
from tests.support import CommandTest, klassplan

VERDICTS = {0: "PASS", 1: "FAIL", 3: "UNKNOWN"}


def write_image(case):
    """Each file has a layer of its own, so an archive is stored once. Returns the manifest's digest."""
    layers = [base_layer(case.release)] + [store("layer.v1.tar", layer(entry)) for entry in case.files]
    config = configuration([each["digest"] for each in layers], case.config)
    manifest = {"schemaVersion": 2, "config": store("config.v1+json", json.dumps(config).encode()), "layers": layers}
    descriptor = store("manifest.v1+json", json.dumps(manifest).encode()) | {"annotations": {REF_NAME: "app:1"}}
    (shop() / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [descriptor]}))
    (shop() / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
    return descriptor["digest"]


def run_for_real(case):
    """Whether the program ends well with both its classes from an archive; and the JVM's last words."""
    env = {"HOSTNAME": "web-1", "HOME": "/"} | case.image_env | case.hidden_env | case.pod_env
    env["_JAVA_OPTIONS"] = f"{env.get('_JAVA_OPTIONS', '')} -Xlog:class+load:file=/dev/loaded"
    status, said = contain(case.release, case.files + case.volume_files, case.command, env, case.workdir, case.user,
                           case.memory, case.cores)
    log = shop() / "run/dev/loaded"
    served = re.findall(r" (app.Main|dep.Dep) source: shared", log.read_text() if log.exists() else "")
    return status == 0 and len(served) == 2 and not case.stale, f"status {status}, served {served}\n{said[-400:]}"


def outcome_of(case):
    kept = shop() / f"{hashlib.sha256((write_image(case) + case.manifest()).encode()).hexdigest()}.json"
    if not kept.exists():
        kept.write_text(json.dumps(run_for_real(case)))
    return json.loads(kept.read_text())


@unittest.skipIf(os.geteuid(), "a chroot needs root")
class RandomDeployments(CommandTest):
    def test_what_hurts_is_stopped_and_what_is_healthy_passes(self):
        seed, count = os.environ.get("SEED") or random.randrange(10**6), int(os.environ.get("COUNT", 500))
        tally = collections.Counter()
        for name in os.environ.get("CASES", "").split() or (f"{seed}-{number}" for number in range(count)):
            case = Deployment(name)
            healthy, said = outcome_of(case)
            (shop() / "pod.yaml").write_text(case.manifest())
            result = klassplan("check", "--image", shop(), "--pod", shop() / "pod.yaml", *["--strict"] * healthy)
            verdict = VERDICTS.get(result.status, "error")
            tally["healthy" if healthy else "harmed", verdict] += 1
            if healthy != (verdict == "PASS") or verdict == "error" or "hunter2" in result.out:
                report = result.out.partition("\nAssumptions")[0] + result.err
                print(f"\nCASES={name}: {', '.join(case.story)}\n{said}\n{report}", flush=True)
            self.assertNotIn("hunter2", result.out + result.err)
            if "at app.Main.main" in said:
                self.assertNotIn("does not get to the program", result.out, name)
        print(f"\nSEED={seed}:", ", ".join(f"{number} {' '.join(kind)}" for kind, number in sorted(tally.items())))
        healthy = sum(number for (kind, _), number in tally.items() if kind == "healthy")
        self.assertEqual((tally["harmed", "PASS"], tally["harmed", "error"], tally["healthy", "error"]), (0, 0, 0))
        self.assertLessEqual(tally["healthy", "FAIL"], healthy // 100)
        self.assertLessEqual(tally["healthy", "UNKNOWN"], healthy // 20)
