#pragma once

#include <limbsmith/factor.hpp>

#include "ecm/factorer.hpp"

namespace limbsmith {

CurveFind to_public(const ecm::Find& find);
Factorisation to_public(const ecm::Pieces& pieces);

}  // namespace limbsmith
