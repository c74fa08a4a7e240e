"""The files under deploy/, read by the real tools. test_deploy_containers.py runs what they describe."""

import functools
import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from sentinel.store.config import load_settings
from sentinel.store.rules import load_rules
from tests.conftest import missing
from tests.processes import ROOT, SENTINEL, program

DEPLOY = ROOT / "deploy"
EXAMPLE = DEPLOY / "kubernetes/vllm"
KUBE_CHECK = ROOT / "tests/e2e/kube-check"
TOOLS = Path(os.environ.get("KUBE_TOOLS") or Path.home() / ".cache/kube-tools") / "bin"
LEAST_VALUES = {"image": {"repository": "sentinel-sidecar"}, "config": {"upstream": {"url": "http://127.0.0.1:8000"}}}
EVERY_VALUE = {
    "image": {"repository": "sentinel-sidecar", "tag": "1", "pullSecrets": [{"name": "registry"}]},
    "config": {"upstream": {"url": "http://127.0.0.1:8000/v1"}, "probes": {"tokens_per_hour": 1_000_000}},
    "apiKey": {"secretName": "model-key", "key": "token"},
    "rules": '# "Quotes", {{ braces }} and ×\nversion: 1\n'
    "rules:\n  - {name: Own, signal: context_recall, below: 70%, severity: warning}\n",
    "baseline": (ROOT / "tests/data/simulated-baseline.json").read_text(),
    "tasks": "- {prompt: What is 2 + 2?, expected: 4}\n",
    "drainDelaySeconds": 1,
    "env": [{"name": "SENTINEL_SAMPLING__CONTENT", "value": "shape"}],
    "podMonitor": {"labels": {"release": "prometheus"}},
}
WORKLOADS = {
    "Deployment": "apps/v1",
    "StatefulSet": "apps/v1",
    "Rollout": "argoproj.io/v1alpha1",
    "LeaderWorkerSet": "leaderworkerset.x-k8s.io/v1",
}
CHOSEN = {"sentinel-sidecar": "enabled"}


def output(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def tool(name):
    if not (TOOLS / name).exists():
        program("micromamba")
        output(KUBE_CHECK)
    return TOOLS / name


def needs_root():
    if os.geteuid():
        missing("root, to make namespaces")
    program("unshare")
    program("ip")


def kustomize(folder=EXAMPLE):
    return output(tool("kubectl"), "kustomize", folder)


def chart(values):
    return output(tool("helm"), "template", "sentinel", DEPLOY / "helm/sentinel", "-f-", input=json.dumps(values))


def compose(*overrides):
    files = [f"--file={DEPLOY / 'compose' / name}" for name in ("compose.yaml", *overrides)]
    variables = {"HOME": str(Path.home()), "SENTINEL_UPSTREAM__URL": "http://127.0.0.1:8000"}
    return json.loads(output(tool("docker-compose"), *files, "config", "--format=json", env=variables))["services"]


def by_kind(rendered):
    return {document["kind"]: document for document in YAML(typ="safe").load_all(rendered) if document}


def containers(objects):
    pod = objects["Deployment"]["spec"]["template"]["spec"]
    return {container["name"]: container for container in pod.get("initContainers", []) + pod["containers"]}


def pod_template():
    """A user's own, which the restricted policy allows."""
    locked = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    pod = {
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "initContainers": [{"name": "fetch", "image": "fetch", "securityContext": locked}],
        "containers": [{"name": "model", "image": "model", "securityContext": locked}],
        "volumes": [{"name": "weights", "emptyDir": {}}],
    }
    return {"metadata": {"labels": {"app": "model"}}, "spec": pod}


def workload(kind, name="model", labels=CHOSEN):
    spec = {"selector": {"matchLabels": {"app": "model"}}, "template": pod_template()}
    if kind == "LeaderWorkerSet":
        spec = {"leaderWorkerTemplate": {"size": 2, "leaderTemplate": pod_template(), "workerTemplate": pod_template()}}
    return {"apiVersion": WORKLOADS[kind], "kind": kind, "metadata": {"name": name, "labels": labels}, "spec": spec}


def serving_template(workload):
    spec = workload["spec"]
    return spec["leaderWorkerTemplate"]["leaderTemplate"] if "leaderWorkerTemplate" in spec else spec["template"]


def with_component(folder, objects, **kustomization):
    shutil.copytree(DEPLOY / "kubernetes/component", folder / "component")
    (folder / "own.yaml").write_text("\n---\n".join(map(json.dumps, objects)))
    kustomization |= {"resources": ["own.yaml"], "components": ["component"]}
    (folder / "kustomization.yaml").write_text(json.dumps(kustomization))
    return kustomize(folder)


def test_a_real_apiserver_accepts_every_manifest_under_the_restricted_policy(shared, tmp_path):
    needs_root()
    rendered = {"example": kustomize(), "least": chart(LEAST_VALUES), "every": chart(EVERY_VALUE)}
    rendered |= {name: kustomize(EXAMPLE.parent / name) for name in ("argo", "flagger", "dashboard")}
    rendered["patched"] = with_component(tmp_path, map(workload, WORKLOADS))
    for name, text in rendered.items():
        (tmp_path / name).write_text(text)
    accepted = output(KUBE_CHECK, *(tmp_path / name for name in rendered))
    kinds = [each["kind"] for text in rendered.values() for each in YAML(typ="safe").load_all(text) if each]
    assert accepted.count("(server dry run)") == len(kinds)
    assert set(kinds) >= {*WORKLOADS, "AnalysisTemplate", "MetricTemplate", "Canary", "PodMonitor", "PrometheusRule"}


@pytest.mark.parametrize("render", [kustomize, functools.partial(chart, EVERY_VALUE)], ids=["example", "chart"])
def test_selectors_and_ports_lead_to_sentinel(render):
    """The apiserver accepts a selector that matches nothing and a port that nobody has."""
    objects = by_kind(render())
    service, monitor, policy = (objects[kind]["spec"] for kind in ("Service", "PodMonitor", "NetworkPolicy"))
    labels = objects["Deployment"]["spec"]["template"]["metadata"]["labels"]
    for selector in service["selector"], monitor["selector"]["matchLabels"], policy["podSelector"]["matchLabels"]:
        assert selector.items() <= labels.items()
    sentinel = containers(objects)["sentinel"]
    flags = dict(word.split("=") for word in sentinel["args"][1:])
    proxy, admin = (int(flags[flag].removeprefix("0.0.0.0:")) for flag in ("--listen", "--admin"))
    assert [port["targetPort"] for port in service["ports"]] == [proxy]
    [scrape] = monitor["podMetricsEndpoints"]
    assert {"name": scrape["port"], "containerPort": admin} in sentinel["ports"]
    assert {step["targetLabel"] for step in scrape["relabelings"]} == {"revision"}
    assert scrape["relabelings"][0]["sourceLabels"] == ["__meta_kubernetes_pod_label_pod_template_hash"]
    restricted = {port["port"]: "from" in rule for rule in policy["ingress"] for port in rule["ports"]}
    assert restricted == {proxy: False, admin: True}


@pytest.mark.parametrize("kind", WORKLOADS)
def test_the_component_adds_the_sidecar_to_a_labelled_workload_and_changes_nothing_else(kind, tmp_path):
    own = [workload(kind), workload(kind, "other", {"team": "a"})]
    rendered = YAML(typ="safe").load_all(with_component(tmp_path, own))
    built = {each["metadata"]["name"]: each for each in rendered if each["kind"] in (kind, "PodMonitor")}
    sidecar = YAML(typ="safe").load(tmp_path / "component/sidecar.yaml")["spec"]["template"]
    expected = serving_template(own[0])
    expected["metadata"]["labels"] |= built["sentinel"]["spec"]["selector"]["matchLabels"]
    expected["spec"]["serviceAccount"] = built["sentinel"]["metadata"]["name"]
    for field in "initContainers", "volumes":
        expected["spec"][field][:0] = sidecar["spec"][field]
    assert [built["model"], built["other"]] == own


def test_the_sidecar_follows_a_renamed_image_config_map_and_secret_in_every_workload(tmp_path):
    built = by_kind(
        with_component(
            tmp_path,
            map(workload, WORKLOADS),
            namePrefix="own-",
            images=[{"name": "sentinel-sidecar", "newName": "own/sidecar"}],
            configMapGenerator=[{"name": "sentinel", "literals": ["config.yaml={}"]}],
            secretGenerator=[{"name": "model-key", "literals": ["api-key=k"]}],
        )
    )
    for kind in WORKLOADS:
        pod = serving_template(built[kind])["spec"]
        files, key, *_ = pod["volumes"]
        assert pod["initContainers"][0]["image"].startswith("own/sidecar:")
        assert files["configMap"]["name"] == built["ConfigMap"]["metadata"]["name"]
        assert key["secret"]["secretName"] == built["Secret"]["metadata"]["name"]
        assert pod["serviceAccount"] == built["ServiceAccount"]["metadata"]["name"] == "own-sentinel"
        assert {"name": "SENTINEL_FLEET__NAME", "value": "own-sentinel"} in pod["initContainers"][0]["env"]
    assert {name[:13] for rule in built["Role"]["rules"] for name in rule["resourceNames"]} == {"own-sentinel-"}


@pytest.mark.parametrize("render", [kustomize, functools.partial(chart, LEAST_VALUES)], ids=["example", "chart"])
def test_the_fleet_is_on_with_ejection_off_and_only_the_sidecar_has_its_token(render):
    objects = by_kind(render())
    pod, account = objects["Deployment"]["spec"]["template"]["spec"], objects["ServiceAccount"]["metadata"]["name"]
    assert (pod["serviceAccountName"], pod["automountServiceAccountToken"]) == (account, False)
    assert [it["name"] for it in objects["RoleBinding"]["subjects"]] == [account]
    [token] = [it["name"] for it in pod["volumes"] if "projected" in it]
    mounts = {name: [it["name"] for it in each["volumeMounts"]] for name, each in containers(objects).items()}
    assert [name for name in mounts if token in mounts[name]] == ["sentinel"]
    sidecar = containers(objects)["sentinel"]
    [fleet] = [it["value"] for it in sidecar["env"] if it["name"] == "SENTINEL_FLEET__NAME"]
    names = [rule["resourceNames"] for rule in objects["Role"]["rules"]]
    assert names[0] == [f"{fleet}-baseline"]
    assert names[1][:2] == [f"{fleet}-recorder", f"{fleet}-serving"]
    assert YAML(typ="safe").load(objects["ConfigMap"]["data"]["config.yaml"])["fleet"]["max_ejected"] == 0
    assert sidecar["startupProbe"]["httpGet"]["path"] != sidecar["readinessProbe"]["httpGet"]["path"]


def test_the_charts_role_has_a_place_for_each_ejection_and_goes_with_the_fleet():
    config = LEAST_VALUES["config"] | {"fleet": {"max_ejected": 6}}
    assert by_kind(chart(LEAST_VALUES | {"config": config}))["Role"]["rules"][1]["resourceNames"][-1].endswith("-6")
    assert not re.search("(?i)serviceaccount[^t]|FLEET__NAME", chart(LEAST_VALUES | {"fleet": {"enabled": False}}))


def test_the_manual_leads_to_a_fleet_in_at_most_four_commands():
    section = (ROOT / "docs/deployment.md").read_text().partition("## Beside a model in Kubernetes")[2]
    [commands] = re.findall(r"```sh\n(.*?)```", section.partition("###")[0], re.DOTALL)
    assert "kubectl apply -k deploy/kubernetes/vllm" in commands
    assert len(commands.splitlines()) <= 4


@pytest.mark.parametrize(
    ("kind", "spec", "lacking"),
    [
        ("Rollout", {"workloadRef": {"kind": "Deployment", "name": "model"}}, "/spec/template"),
        ("LeaderWorkerSet", {"leaderWorkerTemplate": {"workerTemplate": pod_template()}}, "leaderTemplate"),
    ],
)
def test_the_component_refuses_a_workload_with_no_template_for_the_sidecar(kind, spec, lacking, tmp_path):
    with pytest.raises(AssertionError, match=lacking):
        with_component(tmp_path, [workload(kind) | {"spec": spec}])


def test_the_example_rollout_runs_the_deployments_pods_and_gives_the_gate_its_arguments():
    objects = by_kind(kustomize(EXAMPLE.parent / "argo"))
    rollout, deployment, template = (objects[kind] for kind in ("Rollout", "Deployment", "AnalysisTemplate"))
    assert rollout["spec"]["workloadRef"]["name"] == deployment["metadata"]["name"]
    assert (rollout["spec"]["selector"], 0) == (deployment["spec"]["selector"], deployment["spec"]["replicas"])
    analysis = rollout["spec"]["strategy"]["canary"]["steps"][-1]["analysis"]
    assert analysis["templates"] == [{"templateName": template["metadata"]["name"]}]
    given = {arg["name"]: arg["valueFrom"] for arg in analysis["args"]}
    assert set(given) == {arg["name"] for arg in template["spec"]["args"] if "value" not in arg}
    assert given["revision"] == {"podTemplateHashValue": "Latest"}


def test_the_example_canary_sends_traffic_through_sentinel_and_keeps_the_stable_pods_admin_port_closed():
    objects, plain = by_kind(kustomize(EXAMPLE.parent / "flagger")), by_kind(kustomize())
    canary, [port] = objects["Canary"]["spec"], plain["Service"]["spec"]["ports"]
    assert canary["targetRef"]["name"] == objects["Deployment"]["metadata"]["name"]
    assert canary["service"].items() <= port.items()
    assert canary["analysis"]["metrics"][0]["templateRef"]["name"] == objects["MetricTemplate"]["metadata"]["name"]
    [(label, name)] = objects["Deployment"]["spec"]["selector"]["matchLabels"].items()
    [selector] = objects["NetworkPolicy"]["spec"]["podSelector"]["matchExpressions"]
    assert selector == {"key": label, "operator": "In", "values": [name, f"{name}-primary"]}


def test_editing_the_examples_rules_does_not_restart_the_model(tmp_path):
    example = shutil.copytree(EXAMPLE.parent, tmp_path / "kubernetes") / EXAMPLE.name
    (example / "rules.yaml").write_text(EVERY_VALUE["rules"])
    before, after = by_kind(kustomize()), by_kind(kustomize(example))
    assert {kind for kind in before if before[kind] != after[kind]} == {"ConfigMap"}


def test_the_chart_rolls_its_pods_only_for_what_cannot_reload():
    def deployment(rules=EVERY_VALUE["rules"], **probes):
        config = LEAST_VALUES["config"] | {"probes": probes}
        return by_kind(chart(EVERY_VALUE | {"rules": rules, "config": config}))["Deployment"]

    assert deployment() == deployment(rules="version: 1\nrules: []", paused=True)
    assert deployment() != deployment(interval="1m")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"image": {}}, "set image.repository"),
        ({"config": {}}, "set config.upstream.url"),
        ({"config": {"upstream": {"url": "http://127.0.0.1:8000", "api_key": "k"}}}, "put it in a Secret"),
        ({"config": LEAST_VALUES["config"] | {"server": {"drain_timeout": "10m"}}}, "drain_timeout"),
        ({"apikey": {"secretName": "k"}}, "apikey"),
    ],
)
def test_the_chart_refuses_bad_values(values, cause):
    with pytest.raises(AssertionError, match=cause):
        chart(LEAST_VALUES | values)


def test_the_startup_grace_outlasts_the_models_loading_and_ends_before_probes_are_missed():
    probe = containers(by_kind(kustomize()))["vllm"]["startupProbe"]
    grace = load_settings(EXAMPLE / "config.yaml", {}).probes.startup_grace
    [absent] = [rule for rule in load_rules(EXAMPLE / "rules.yaml") if rule.name == "ProbesAbsent"]
    assert probe["periodSeconds"] * probe["failureThreshold"] < grace < absent.absent_for


def test_the_example_lets_its_model_call_tools():
    deployment = YAML(typ="safe").load(ROOT / "deploy/kubernetes/vllm/deployment.yaml")
    model, *flags = deployment["spec"]["template"]["spec"]["containers"][0]["args"]
    assert model.startswith("Qwen/Qwen2.5-"), "another model may need another parser"
    assert {"--enable-auto-tool-choice", "--tool-call-parser=hermes"} <= set(flags)


def test_the_examples_rules_are_the_built_in_ones_until_its_suggestions_are_taken(tmp_path):
    built_in = load_rules(None)
    assert load_rules(EXAMPLE / "rules.yaml") == built_in
    (tmp_path / "rules.yaml").write_text(re.sub(r"(?m)^# (?=rules:| +- )", "", (EXAMPLE / "rules.yaml").read_text()))
    changed = {rule.name for rule in load_rules(tmp_path / "rules.yaml") if rule not in built_in}
    assert changed == {"ContextRecallLow", "PromptDigitsHigh"}


def test_the_generated_files_are_current():
    exported = output(*SENTINEL, "rules", "export", "--format=operator")
    assert (DEPLOY / "kubernetes/alerts/prometheusrule.yaml").read_text() == exported, "run make exports"


def test_the_images_are_tagged_with_the_projects_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    for rendered in kustomize(), chart(LEAST_VALUES):
        assert containers(by_kind(rendered))["sentinel"]["image"].endswith(f"sentinel-sidecar:{version}")


def test_the_build_context_has_all_that_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {"pyproject.toml", "constraints.txt", project["project"]["readme"], *wheel["packages"]}
    let_in = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    assert let_in == needed | set(wheel["force-include"])


def test_compose_publishes_on_loopback_and_mounts_only_what_exists():
    services = compose()
    assert set(services) == {"sentinel", "prometheus", "alertmanager", "grafana"}
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}
    build = services["sentinel"]["build"]
    paths = [mount["source"] for each in services.values() for mount in each["volumes"] if mount["type"] == "bind"]
    assert [path for path in (*paths, Path(build["context"], build["dockerfile"])) if not Path(path).exists()] == []


def test_grafana_finds_its_dashboard_where_compose_mounts_it():
    grafana = compose()["grafana"]
    mounts = {Path(mount["target"]): Path(mount["source"]) for mount in grafana["volumes"]}
    [file] = (mounts[Path("/etc/grafana/provisioning")] / "dashboards").glob("*.y*ml")
    [provider] = YAML(typ="safe").load(file)["providers"]
    home = Path(grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert Path(provider["options"]["path"]) == home.parent
    assert (mounts[home.parent] / home.name).is_file()
