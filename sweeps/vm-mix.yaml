# Few large VMs or many small ones? Every mix has the 540 vCPUs of the thesis's cluster.
repeats: 10
base:
  cluster.vcpus: 540
sweep:
  cluster.vm_mix: [very_small, small, medium, large, extra_large, even, {small: 3, extra_large: 1}]
  split.blocks: [1, 4]
  scheduler: [fair, idlaco]
