# IDLACO taken apart, its second reading, and the baseline that the thesis omits.
# Its repeats pair with those of thesis-idlaco.yaml.
repeats: 30
base:
  workload.rounds: 5
zip:
  - hdfs.replication: [3, 3, 3, 3, 3, 6, 6]
    split.blocks: [1, 2, 3, 4, 8, 4, 8]
cases:
  system:
    colony: {scheduler: idlaco, idlaco.ranking: false}
    colony_ranking: {scheduler: idlaco}
    fair_cache: {scheduler: fair, cache.size: 4 GiB}
    idlaco_regrouped: {scheduler: idlaco, cache.size: 4 GiB, split.grouping: colony}
    fair_combine: {scheduler: fair, split.grouping: combine}
