"""What any stage needs of the machine: files, the cache, digests, cores, memory and GPUs."""
