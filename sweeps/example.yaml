# Which replication factor, split size and VM mix suit a 1 TiB word count, and do ant colonies help?
# `pherosweep params` lists everything that can go here.
seed: 1
repeats: 8

base:
  workload.input: 1 TiB
  cluster.vcpus: 540          # every mix hires the same number of vCPUs

sweep:
  hdfs.replication: [2, 3, 6]
  split.blocks: [1, 2, 4, 8]
  cluster.vm_mix: [even, medium, {small: 3, extra_large: 1}]
  scheduler: [fair, idlaco]
  aco.ants: [16, 64]          # fair reads neither of these, so its runs are simulated once
  aco.beta: [0, 16]
