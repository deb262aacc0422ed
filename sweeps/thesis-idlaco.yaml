# Chapter 4 of the thesis: tables 4.6 to 4.10. The cluster and the 1 TiB wordcount are the defaults.
# The thesis runs its job periodically, but gives neither the number of runs nor the size of the cache.
repeats: 30
base:
  workload.rounds: 5
zip:
  - hdfs.replication: [3, 3, 3, 3, 3, 6, 6]
    split.blocks: [1, 2, 3, 4, 8, 4, 8]
cases:
  system:
    fair: {scheduler: fair}
    holistic: {scheduler: holistic}
    idlaco: {scheduler: idlaco, cache.size: 4 GiB}
