#pragma once
namespace hopstage::hopc {
struct Origins {};
}
