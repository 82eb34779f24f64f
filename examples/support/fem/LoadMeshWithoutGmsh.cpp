// SPDX-License-Identifier: MPL-2.0
#include <stdexcept>

#include "support/fem/Mesh.h"

namespace fem {

Mesh loadMesh(const std::string& path, double /*elementSize*/) {
  throw std::runtime_error(path + ": this program was built without Gmsh; install libgmsh-dev and configure again");
}

}  // namespace fem
