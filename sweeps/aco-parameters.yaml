# How the colonies' parameters trade non-local reads (nnle) against planning (aco_time).
repeats: 5
base:
  scheduler: idlaco
  split.blocks: 4
sample:
  method: sobol
  count: 64
  ranges:
    aco.colonies: [1, 8]
    aco.ants: {from: 4, to: 64, scale: log}
    aco.iterations: {from: 2, to: 64, scale: log}
    aco.alpha: [0, 3]
    aco.beta: [0, 24]
    aco.evaporation: [0.05, 0.9]
