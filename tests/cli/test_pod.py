"""--pod: what Kubernetes makes of a manifest, as its documentation says."""

import json

from tests.cli.test_check import TABLES, messages, results, table_blocks, write_sparse
from tests.cli.test_image import MIB, WithJvm, archive, command, installed_library
from tests.dumps import dumped
from tests.images import File, Link
from tests.support import ROOT, CommandTest, finding_ids

PLAN = ("plan", "--release", "25", "--cpu", "x86_64")
JAR = "x86_64-25/jar.jsa"
CONTAINER = {"name": "app", "command": ["java", "-Xmx64m"]}


def pod(spec=None, **container):
    return {"kind": "Pod", "metadata": {"name": "shop"},
            "spec": {"containers": [CONTAINER | container]} | (spec or {})}


def flow(fields):
    return f"kind: Pod\nspec: {{containers: [{{name: app, command: [java], {fields}}}]}}\n"


def env(**values):
    return [{"name": name, "value" if isinstance(value, str) else "valueFrom": value}
            for name, value in values.items()]


class PodTest(CommandTest):
    def save(self, manifest):
        if isinstance(manifest, list):
            manifest = "".join(map(json.dumps, manifest))
        text = manifest if isinstance(manifest, (str, bytes)) else json.dumps(manifest, indent="\t")
        return self.write("pod.yaml", text)

    def heap(self, manifest, *options):
        return self.report(*PLAN, "--pod", self.save(manifest), *options)["heap"]

    def megabytes(self, manifest, *options):
        return self.heap(manifest, *options)["size"] // MIB

    def bad(self, manifest, saying, *options):
        self.refused(*PLAN, "--pod", self.save(manifest), *options, status=2, saying=saying)


class Manifests(PodTest):
    def test_each_kind(self):
        template = {"template": {"spec": pod()["spec"]}}
        kinds = dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet", "Job"), template)
        for kind, spec in (kinds | {"CronJob": {"jobTemplate": {"spec": template}}}).items():
            self.assertEqual(self.megabytes({"kind": kind, "spec": spec}), 64)
        self.assertEqual(self.megabytes({"kind": "List", "items": [{"kind": "Service"}, pod()]}), 64)

    def test_what_helm_prints_however_it_is_saved(self):
        text = (ROOT / "tests/fixtures/pods/helm.yaml").read_text()
        for saved in (text, text.replace("\n", "\r\n"), "\ufeff" + text, text.encode("utf-16"),
                      "$ helm template shop .\n" + text):
            self.assertEqual(self.megabytes(saved, "--container", "app"), 1536)
        self.assertEqual(self.megabytes(text, "--container", "Deployment/shop/migrate"), 48)
        self.bad(text, "choose one with --container, of Deployment/shop/app, Deployment/shop/proxy")
        self.bad(text, "it has no container pp, only Deployment/shop/app", "--container", "pp")

    def test_variables_expand_as_in_kubernetes(self):
        variables = env(EARLY="$(LATE)", LATE="64", BOTH="$(LATE)$(LATE)")
        for word, expanded in (("$(LATE)", "64"), ("$(BOTH)", "6464"), ("$(EARLY)", "$(LATE)"),
                               ("$$(LATE)", "$(LATE)"), ("$$$(LATE)", "$64"), ("$(NONE)", "$(NONE)"),
                               ("$LATE", "$LATE"), ("$(LATE", "$(LATE"), ("a$", "a$")):
            manifest = pod(env=variables, args=[f"-XX:SharedArchiveFile=/{word}"])
            report = self.report(*PLAN, "--pod", self.save(manifest))
            self.assertIn(f"/{expanded}: No such file", messages(report))

    def test_limits_are_the_machine(self):
        def limited(**limits):
            return pod(command=["java"], resources={"limits": limits})

        for memory, megabytes in (("2Gi", 512), ("2147483648", 512), (2147483648, 512), ("2G", 478),
                                  ("2e9", 478), ("1.5Gi", 384), ("2147483648000m", 512)):
            self.assertEqual(self.megabytes(limited(memory=memory)), megabytes, memory)
        self.assertEqual(self.megabytes(limited(memory="2Gi"), "--memory", "4g"), 1024)
        for cpu, collector in (("500m", "Serial"), (1, "Serial"), ("1001m", "G1"), (1.5, "G1")):
            self.assertEqual(self.heap(limited(cpu=cpu))["collector"], collector)
            self.assertEqual(self.report(*PLAN, "--cores", cpu)["heap"]["collector"], collector)
        self.bad(limited(memory="512m"), "m is a thousandth, and Mi a mebibyte")
        self.bad(limited(memory="2GB"), "pod.yaml: line 15: resources.limits.memory is not a quantity")
        for cores in ("0", "-1", "nan", "two", "70000"):
            self.refused(*PLAN, "--cores", cores, status=64, saying="--cores")

    def test_a_limit_as_a_variable(self):
        limit = {"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}}
        manifest = pod(env=env(MB=limit), args=["-Xmx$(MB)m"], resources={"limits": {"memory": "1Gi"}})
        self.assertEqual(self.megabytes(manifest), 1024)

    def test_without_an_image_the_jars_may_be_out_of_sight(self):
        manifest = self.save(pod(workingDir="/nowhere", command=["java", "-jar", "lib/main.jar"]))
        archive = write_sparse(self.folder / "a.jsa", TABLES[JAR]["size"], table_blocks(JAR))
        report = self.report("check", archive, "--release", "25", "--pod", manifest, status=3)
        self.assertIn("jars-not-seen", finding_ids(report))
        self.assertIn("class-path", results(report, "not-checked"))
        report = self.report(*PLAN, "--pod", self.save(pod(command=None)), status=1)
        self.assertIn("The pod leaves the command to its image", messages(report))

    def test_bad_yaml_names_its_line(self):
        self.bad("kind: Pod\nspec:\n  a: 1\n b: 2\n", "pod.yaml: line 4, column 2: not YAML: ")
        self.bad("a: b\nname: {{ .Values.name }}\n", "line 2: a key is not a string; is this a templ")
        self.bad("a: *b", "line 1: an alias has no anchor")
        self.bad(b"a: \xff", "offset 3: not YAML")
        self.bad("", "it has no Pod, Deployment")
        self.bad(pod(args="-Xmx1g"), "args is not a list")
        self.bad(pod(env=[{"value": "a"}]), "an entry of env needs a name")
        self.bad(pod(securityContext={"runAsUser": "app"}), "runAsUser is not the number of a user")

    def test_a_key_that_comes_twice_is_not_dropped(self):
        text = "kind: Pod\nspec:\n  containers:\n  - name: app\n    command: [java, -Xmx64m]\n"
        self.bad(text + "    command: [java]\n", "line 6: the key command comes twice")
        self.bad(text + text.replace("app", "other"), "or put --- between documents")
        self.assertEqual(self.megabytes(text + "    name: app\n"), 64)

    def test_a_merge_key_counts_where_it_stands(self):
        """kubectl 1.34 gives these."""
        a, b, own = "{args: [-Xmx32m]}", "{args: [-Xmx48m]}", "args: [-Xmx64m]"
        for fields, megabytes in ((f"{own}, <<: {a}", 32), (f"<<: {a}, {own}", 64), (f"<<: {a}, <<: {b}", 48),
                                  (f"<<: [{a}, {b}]", 32), (f"{own}, '<<': {a}", 64)):
            self.assertEqual(self.megabytes(flow(fields)), megabytes, fields)
        self.bad(flow("<<: 5"), "the merge key, <<, takes a mapping")

    def test_scalars_have_the_types_of_kubectl(self):
        for memory in ("1_073_741_824", "0x40000000", "010000000000", "0o10000000000", "1073741824.0", "+1Gi"):
            self.assertEqual(self.megabytes(flow(f"resources: {{limits: {{memory: {memory}}}}}")), 256, memory)
        # No node has that much, so the default machine's 16G count.
        self.assertEqual(self.megabytes(flow("resources: {limits: {memory: 1Ei}}")), 4096)
        for memory in ("'1_000'", "'0x40000000'", "1e3Mi", "1K", "-1", "inf", "[1]"):
            self.bad(flow(f"resources: {{limits: {{memory: {memory}}}}}"), "memory is not a quantity")
        for value in ("true", "no", "On", "8080", "1.5", "1e3", "0x1f", "!!int '5'"):
            self.bad(flow(f"env: [{{name: A, value: {value}}}]"), "env[0].value is not a string: put it in quotes")
        for value in ("'true'", "yEs", "1.2.3", "1:30", "2024-01-01", "!!str 5", "null", "1e", "-b"):
            self.assertEqual(self.megabytes(flow(f"args: [-Xmx64m], env: [{{name: A, value: {value}}}]")), 64)
        self.bad(flow("args: [--port, 8080]"), "args[1] is not a string")

    def test_json_as_kubectl_takes_it(self):
        path = "/\U0001f680\x7f\x85\\ud83d.jsa"
        text = json.dumps(pod(args=["-XX:SharedArchiveFile=" + path])).replace("\\u007f", "\x7f")
        noise = json.dumps({"kind": "Service", "x": "}\"{\ud83d" + "\U0001f680" * 9000}, indent=1)
        for saved in (text, noise + text, f"{noise}\n{text}{noise}",
                      (noise + text).encode("utf-16"), "\ufeff" + text.replace("\\u0085", "\x85")):
            self.assertIn(path, messages(self.report(*PLAN, "--pod", self.save(saved))))
        self.assertEqual(self.megabytes(f"{noise}\n---\n{flow('args: [-Xmx64m]')}"), 64)
        self.bad(f"{noise}\n{noise}\n{json.dumps(pod(args=1))}", "line 9: args is not a list")

    def test_other_files_are_named_as_such(self):
        compose, unit = "services:\n  app:\n    image: app:1\n", "# A\n[Service]\nEnvironment=A=b\n"
        for text, saying in (compose, "Compose file"), (unit, "systemd unit"):
            for option in "--pod", "--env-file":
                self.refused(*PLAN, option, self.save(text), status=2, saying=f"this is a {saying}")
        for text in "kind: Kustomization\n", "resources: [a.yaml]\n":
            self.bad(text, "give what kubectl kustomize prints")
        self.bad({"kind": "Deployment", "spec": {"tempalte": pod()}}, "the Deployment has no containers")

    def test_a_value_of_another_shape_is_refused(self):
        self.bad(pod(resources={"limits": "2Gi"}), "resources.limits is not a mapping")
        self.bad(pod({"securityContext": [{"runAsUser": 5}]}), "securityContext is not a mapping")
        self.bad(pod(workingDir=["/app"]), "workingDir is not a string")
        self.bad(pod(volumeMounts=["/app"]), "volumeMounts[0] is not a mapping")
        self.bad(pod(volumeMounts=[{"mountpath": "/app"}]), "an entry of volumeMounts has no mountPath")

    def test_a_stray_key_is_named(self):
        manifest = pod({"env": [], "securityContext": {"capabilities": {}}}, arg=["-Xmx1g"], ofLaterRelease=1,
                       resources={"limit": {}, "memory": "1Gi"}, env=[{"name": "A", "Value": "b"}])
        report = self.report(*PLAN, "--pod", self.save(manifest))
        self.assertEqual({finding["message"].split()[2]: finding["fix"][:11] for finding in report["findings"]},
                         {"spec.env": "correct its", "spec.securityContext.capabilities": "correct its",
                          "arg": "write args", "env[0].Value": "write value", "resources.limit": "write limit",
                          "resources.memory": "correct its"})
        self.assertEqual(set(finding_ids(report)), {"stray-key"})
        self.assertIn("The key ofLaterRelease", " ".join(report["assumptions"]))

    def test_what_kubernetes_refuses(self):
        for container, saying in (({"resources": {"limits": {"memroy": "1Gi"}}}, "resources.limits.memroy"),
                                  ({"resources": {"limits": {"cpu": 1}, "requests": {"cpu": 2}}}, "above its limit"),
                                  ({"workingDir": "app"}, "is relative"),
                                  ({"securityContext": {"runAsNonRoot": True, "runAsUser": 0}}, "the user is root")):
            report = self.report(*PLAN, "--pod", self.save(pod(**container)), status=1)
            self.assertEqual(finding_ids(report), ["pod-refused"])
            self.assertIn(saying, messages(report))
        others = dict.fromkeys(("nvidia.com/gpu", "hugepages-2Mi", "ephemeral-storage"), 1)
        self.assertEqual(self.megabytes(pod(resources={"limits": others})), 64)


class PodOfImageTest(WithJvm, PodTest):
    def run_pod(self, image, *words, spec=None, status=0, objects=(), **container):
        manifest = pod(spec, **{"command": None} | container)
        return self.check(image, "--pod", self.save([manifest, *objects]), *words, status=status)


class WithImage(PodOfImageTest):
    def test_command_and_args_replace_entrypoint_and_cmd(self):
        image = self.image(Entrypoint=["java", "-Xmx40g"], Cmd=command()[1:])
        self.run_pod(image, status=1)
        self.run_pod(image, args=["-Xmx1g", *command()[1:]])
        self.assertEqual(self.run_pod(image, command=command())["cds"]["base"], "/app/app.jsa")
        report = self.run_pod(image, command=["java"], status=1)
        self.assertIn("classes.jsa: No such file", messages(report))

    def test_env_and_working_directory_outrank_the_images(self):
        image = self.image(Env=["JAVA_TOOL_OPTIONS=-Xmx40g"], WorkingDir="/opt")
        self.run_pod(image, env=env(JAVA_TOOL_OPTIONS=""), workingDir="/app",
                     command=["java", "-XX:SharedArchiveFile=app.jsa", *command()[2:]])

    def test_the_user_and_its_groups(self):
        image, user = self.image([archive(mode=0o640, gid=7)]), {"runAsUser": 1000}
        self.run_pod(image, spec={"securityContext": user}, status=1)
        self.run_pod(image, spec={"securityContext": user}, securityContext={"runAsUser": 0})
        for more in ({"runAsGroup": 7}, {"fsGroup": 7}, {"supplementalGroups": [6, 7]}):
            self.run_pod(image, spec={"securityContext": user | more})

    def test_the_kubelet_drops_the_group_of_the_images_user(self):
        accounts = [File("etc/passwd", "app:x:1001:1001::/:/bin/sh\n"), File("etc/group", "staff:x:7:app\n")]
        unlisted = self.image([archive(mode=0o640, gid=7), *accounts], User="1000:7")
        self.check(unlisted)
        self.run_pod(unlisted, status=1)
        member = self.image([archive(mode=0o640, gid=7), *accounts], User="1001:1001")
        self.check(member, status=1)
        self.run_pod(member)
        self.run_pod(member, spec={"securityContext": {"supplementalGroupsPolicy": "Strict"}}, status=1)

    def test_run_as_non_root_needs_a_number_other_than_zero(self):
        passwd, non_root = File("etc/passwd", "app:x:1001:1001::/:/bin/sh\n"), {"runAsNonRoot": True}
        for user, status in ("", 1), ("0:5", 1), ("root", 1), ("app", 1), ("ghost", 1), ("1001", 0), ("5:app", 0):
            image = self.image([passwd], User=user)
            report = self.run_pod(image, spec={"securityContext": non_root}, status=status)
            self.assertEqual(finding_ids(report), ["pod-refused"] * status, user)
            self.run_pod(image, spec={"securityContext": non_root}, securityContext={"runAsUser": 5})

    def test_root_without_capabilities_obeys_modes(self):
        image, dropped = self.image([archive(mode=0o600, uid=7)]), {"drop": ["ALL"]}
        for context, status in (({}, 0), ({"capabilities": dropped}, 1),
                                ({"capabilities": {"drop": ["NET_RAW"]}}, 0),
                                ({"capabilities": {"drop": ["DAC_OVERRIDE"]}}, 1),
                                ({"capabilities": dropped | {"add": ["DAC_OVERRIDE"]}}, 0),
                                ({"capabilities": dropped, "privileged": True}, 0)):
            self.run_pod(image, securityContext=context, status=status)

    def test_what_only_the_cluster_knows_is_not_checked(self):
        secret, image = {"secretKeyRef": {"name": "s", "key": "k"}}, self.image()
        self.assertIn("pod-values", results(self.run_pod(image, env=env(PASSWORD=secret)), "pass"))
        shell = ["sh", "-c", f"java ${{OPTS}} {' '.join(command()[1:])}"]
        for container in ({"env": env(JAVA_TOOL_OPTIONS=secret)}, {"envFrom": [{"secretRef": {"name": "s"}}]},
                          {"env": env(OPTS=secret), "command": shell},
                          {"env": env(MB=secret), "command": ["java", "-Xmx$(MB)m", *command()[1:]]},
                          {"env": env(MB=secret, _JAVA_OPTIONS="-Xmx$(MB)m")}):
            with self.subTest(container):
                report = self.run_pod(image, status=3, **container)
                self.assertIn("pod-values", results(report, "not-checked"))
                self.assertEqual(finding_ids(report), ["value-not-known"])
                self.assertEqual((report["result"], report["passed"]), ("unknown", False))
                self.run_pod(image, "--strict", status=3, **container)
                accepted = self.run_pod(image, "--strict", "--allow", "value-not-known", **container)
                self.assertRegex(accepted["verdict"], "^PASS.*--allow: value-not-known")

    def test_a_command_from_a_secret_is_neither_missed_nor_repeated(self):
        key, image = {"secretKeyRef": {"name": "s", "key": "k"}}, self.image()
        held = {"kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": "hunter2"}}
        for container in ({"env": env(PATH=key)}, {"env": env(A=key), "command": ["$(A)"]},
                          {"env": env(A=key), "command": ["$(A)/bin/java", *command()[1:]]},
                          {"env": env(A=key, JAVA_TOOL_OPTIONS="-Xlog:gc:/$(A)/gc.log")}):
            with self.subTest(container):
                unknown = self.run_pod(image, "--allow", "archive-unreadable", status=3, **container)
                self.assertNotIn("command-not-found", finding_ids(unknown))
                self.assertNotIn("hunter2", str(self.run_pod(image, objects=[held], status=1, **container)))

    def test_a_secret_that_is_a_word_of_the_report_changes_no_verdict(self):
        key, image = {"secretKeyRef": {"name": "s", "key": "k"}}, self.image()
        variables = env(A=key, _JAVA_OPTIONS="-XX:SharedArchiveFile=/$(A)")

        def judged(word):
            held = {"kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": word}}
            report = self.run_pod(image, objects=[held], status=1, env=variables)
            return (report["command"], report["result"], [(f["id"], f["severity"]) for f in report["findings"]],
                    [(c["id"], c["result"], c["findings"]) for c in report["checks"]])

        expected = judged("hunter2")
        for word in ("error", "fail", "check", "not-checked", expected[2][0][0]):
            self.assertEqual(judged(word), expected, word)

    def test_a_volume_hides_what_the_image_has(self):
        def mounted(path, *layers, status=3):
            return self.run_pod(self.image(*layers), status=status, volumeMounts=[{"mountPath": path}])

        self.assertIn("pod-volumes", results(mounted("/ap", status=0), "pass"))
        for report in (mounted("/app/"), mounted("/app/app.jsa"),
                       mounted("/cache", [Link("app/app.jsa", "/cache/a.jsa")])):
            self.assertLessEqual({"pod-volumes", "integrity"}, set(results(report, "not-checked")))
            self.assertEqual(finding_ids(report), ["volume-hides-file"])
        self.assertIn("class-path", results(mounted(str(dumped())), "not-checked"))
        report = self.run_pod(self.image(), status=3, command=["java", "@/config/args", *command()[1:]],
                              volumeMounts=[{"mountPath": "/config"}])
        self.assertIn("/config/args is in the volume /config", messages(report))
        report = self.run_pod(self.image(), status=1, volumeMounts=[{"mountPath": "/opt/jdk"}])
        self.assertIn("`java` is missing, in a volume, or a script", messages(report))

    def test_a_volume_anywhere_in_the_launch_makes_the_verdict_unknown(self):
        image, (java, archive, _, jars, main) = self.image(), command()
        for covered, words in (("/v/a.jar", ["-javaagent:/v/a.jar", "-cp", jars]),
                               ("/v/a.so", ["-agentpath:/v/a.so", "-cp", jars]),
                               ("/v/*", ["-cp", f"{jars}:/v/*"]), ("/v", ["-p", "/v", "-cp", jars])):
            report = self.run_pod(image, "--strict", status=3, command=[java, archive, *words, main],
                                  volumeMounts=[{"mountPath": "/v"}])
            self.assertIn(f"{covered} is in the volume /v.", messages(report))
        self.run_pod(image, "--strict", status=3, volumeMounts=[{"mountPath": str(dumped())}])
        self.run_pod(image, "--strict", volumeMounts=[{"mountPath": "/v"}])

    def test_without_a_limit_a_large_node_loses_the_archive(self):
        variables = env(JAVA_TOOL_OPTIONS="-XX:MaxRAMPercentage=50")
        report = self.run_pod(self.image(), status=3, env=variables)
        self.assertEqual(finding_ids(report), ["no-memory-limit"])
        # JDK 17 to 25 keep compressed oops up to -XX:MaxRAM=61376m at this percentage.
        self.assertIn("on a node with more than 61376M", messages(report))
        limited = self.run_pod(self.image(), "--memory", "2g", env=variables)
        self.assertEqual(finding_ids(limited) + finding_ids(self.run_pod(self.image())), [])

    def test_a_jvm_that_may_ignore_the_limit_on_a_new_kernel(self):
        fixed, resources = b"/sys/fs/cgroup/cgroup.controllers", {"limits": {"memory": "2Gi"}}
        library = installed_library().read_bytes().replace(fixed, fixed.upper())
        # A text of sufficient length that nothing reads makes room for the fix's own.
        patched = library.replace(b"Could not reserve enough space for "[:len(fixed)], fixed)
        for content, options, status in ((library, "-XX:MaxRAMPercentage=50", 3), (library, "-Xmx1g", 0),
                                         (patched, "-XX:MaxRAMPercentage=50", 0)):
            image = self.image([File("opt/jdk/lib/server/libjvm.so", content)])
            report = self.run_pod(image, "--strict", env=env(JAVA_TOOL_OPTIONS=options), resources=resources,
                                  status=status)
            self.assertEqual(finding_ids(report), ["limit-may-be-ignored"] if status else [])

    def test_without_container_support_the_limits_do_not_count(self):
        variables = env(JAVA_TOOL_OPTIONS="-XX:-UseContainerSupport -XX:MaxRAMPercentage=50")
        report = self.run_pod(self.image(), status=3, env=variables, resources={"limits": {"memory": "2Gi"}})
        self.assertIn("on a node with more than 61376M", messages(report))
        self.assertEqual(report["findings"][0]["severity"], "warning")
