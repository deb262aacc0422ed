# The race that chose the colonies' defaults, at a fixed 1,280 tours a search.
# Its seed and clusters are not those of any figure in the docs.
seed: 7001
repeats: 20
race: {metric: nnle, across: task, margin: 0.1%}
base:
  workload.reducers: 0
sweep:
  aco.alpha: [0.5, 1, 2]
  aco.beta: [4, 8, 16, 32]
  aco.evaporation: [0.1, 0.3, 0.6, 0.9]
zip:
  - aco.colonies: [4, 8, 4]
    aco.ants: [16, 16, 64]
    aco.iterations: [20, 10, 5]
cases:
  task:
    splits: {scheduler: idlaco, split.blocks: 3, cluster.vms: 70, workload.input: 400 GiB}
    wide_splits: {scheduler: idlaco, split.blocks: 6, hdfs.replication: 5, cluster.racks: 6, cluster.vms: 50, workload.input: 300 GiB}
    regrouped: {scheduler: idlaco, split.grouping: colony, split.blocks: 5, cluster.vms: 80, workload.input: 300 GiB}
    forager: {scheduler: forager, forager.traffic: 0, split.blocks: 6, hdfs.replication: 2, cluster.vms: 90, workload.input: 300 GiB}
