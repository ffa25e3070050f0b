#pragma once

// The four hashes that can end CryptoNight, each as submitted to the last round of SHA-3.

#include "cryptonight/bytes.hpp"

namespace limbsmith::cryptonight {

Digest blake_256(Bytes message);
Digest groestl_256(Bytes message);
Digest jh_256(Bytes message);
Digest skein_512_256(Bytes message);

}  // namespace limbsmith::cryptonight
