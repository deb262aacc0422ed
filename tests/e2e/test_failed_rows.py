import resource

import pytest

import pherosweep

# The convergence history of 256 colonies and 100,000 iterations takes 600 MB.
OVERSIZED_SEARCH = """
base:
  cluster: {racks: 1, hosts_per_rack: 4, vms: 4, masters: 0, vm_mix: small}
  workload.input: 64 GiB
  split.blocks: 4
  aco: {colonies: 256, ants: 16, iterations: 100000, exchange: 100000}
sweep: {scheduler: [fair, idlaco]}
"""


@pytest.mark.parametrize("thread_count", [1, 2])
def test_colony_that_runs_out_of_memory_gives_a_failed_row(workspace, thread_count):
    if workspace.is_built_with("__asan_init") or workspace.is_built_with("__tsan_init"):
        pytest.skip("the sanitizers need more address space than the limit")
    workspace.sweep_path.write_text(OVERSIZED_SEARCH)
    limit = 500 * 2**20
    workspace.run(expected_status=1, env={"OMP_NUM_THREADS": str(thread_count), "MALLOC_ARENA_MAX": "1"},
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    with pytest.warns(pherosweep.UnfinishedWarning):
        runs = pherosweep.load(workspace.output_path)
    assert list(runs.status) == ["ok", "failed"]
    assert "out of memory" in runs.error[1]
