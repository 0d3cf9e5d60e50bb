from tests.support.policies import write
from tests.support.sidecar import eventually, serve


def blocking(word):
    return {"default": {"guards": [{"name": "gate", "type": "regex", "pattern": word}]}}


def test_a_configmap_swap_is_picked_up_and_a_bad_one_keeps_the_last_good_set(tmp_path):
    folder = tmp_path / "mounted"

    def publish(version, files):
        """As the kubelet does it."""
        write(folder / f"..{version}", files)
        (folder / "..data_tmp").symlink_to(f"..{version}")
        (folder / "..data_tmp").rename(folder / "..data")

    publish(1, blocking("one"))
    (folder / "default.yaml").symlink_to("..data/default.yaml")
    with serve(tmp_path, None, "--policies", folder) as sidecar:
        first = sidecar.check("one")
        publish(2, blocking("two"))
        eventually(lambda: sidecar.check("one")["allowed"])
        second = sidecar.check("two")
        assert (first["decision"], second["decision"]) == ("block", "block")
        assert sidecar.metric("siderail_policy_info", revision=first["revision"]) == 0

        publish(3, blocking("("))
        [line] = eventually(lambda: [line for line in sidecar.log() if line["event"] == "reload_failed"])
        assert "default.yaml:4" in line["problems"][0]
        assert sidecar.check("two")["revision"] == second["revision"]
        assert (sidecar.metric("siderail_policy_reload_failures_total"), sidecar.metric("siderail_policy_stale")) == (
            1,
            1,
        )

        publish(4, blocking("four"))
        eventually(lambda: sidecar.check("two")["allowed"])
        assert sidecar.metric("siderail_policy_stale") == 0


def test_a_function_and_its_neighbours_are_reloaded(tmp_path):
    files = {
        "default": {"guards": [{"name": "g", "type": "code", "function": "checks:judge"}]},
        "checks.py": "import answers\ndef judge(payload, check): return answers.ANSWER",
        "answers.py": "ANSWER = 'one'",
    }
    with serve(tmp_path, files) as sidecar:
        assert sidecar.check("x")["reason"] == "one"
        write(sidecar.policies, {"answers.py": "ANSWER = 'two'"})
        eventually(lambda: sidecar.check("x")["reason"] == "two")
