# PBDBP taken apart, and its rule as table 3.2 prints it. Its repeats pair with those of thesis-pbdbp.yaml.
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
    placement: {scheduler: fair, hdfs.placement: pbdbp}
    scheduling: {scheduler: pbdbp}
    pbdbp_unmoved: {scheduler: pbdbp, hdfs.placement: pbdbp, pbdbp.drift: never}
    pbdbp_printed: {scheduler: pbdbp, hdfs.placement: pbdbp, pbdbp.share: used}
