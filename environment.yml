# Everything that pherosweep needs, for users without root. ./quickstart installs only what is missing.
name: pherosweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx>=16
  - cmake>=4.4
  - make
  - openmpi
  - hdf5=*=nompi*
  - yaml-cpp>=0.7
  - libboost-headers>=1.74
  - cli11>=2
  - fmt>=9
  - nlohmann_json
  - libhwy>=1
  - xxhash>=0.8
  - simdjson>=3
  - zlib
  - lemon
  - gtest
  - gmock
  - python>=3.9
  - h5py>=3.7
  - pandas>=1.5
  - matplotlib-base>=3.6
  - pytest
  - scipy
  - jinja2
