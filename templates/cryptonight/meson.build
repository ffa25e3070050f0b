kernels += {'name': 'cryptonight', 'template': 'cryptonight/kernels.cu', 'options': no_spills}
