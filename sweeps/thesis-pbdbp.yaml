# Chapter 3 of the thesis: tables 3.3 to 3.5. The batch runs periodically, which gives blocks time to move.
repeats: 30
base:
  cluster.interference: random
  workload.rounds: 3
  workload.job:             # table 3.1: 1,000, 500, 2,000 and 1,500 maps
    - {profile: wordcount_batch, input: 125 GiB}
    - {profile: wordmean, input: 62.5 GiB}
    - {profile: wordmedian, input: 250 GiB}
    - {profile: kmean, input: 187.5 GiB}
cases:
  system:
    fair: {scheduler: fair}
    rws: {scheduler: fair, hdfs.placement: rws}
    hmjs: {scheduler: hmjs, hdfs.placement: rws}
    pbdbp: {scheduler: pbdbp, hdfs.placement: pbdbp}
