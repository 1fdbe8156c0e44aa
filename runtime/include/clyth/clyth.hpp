// All of clyth: the compiler and the runtime.
//
//   clyth::Queue queue;
//   clyth::Kernel saxpy(queue, clyth::Module::from_file("saxpy.py").kernel("saxpy"));
//   clyth::Array x = clyth::to_device(queue, xs), y = clyth::to_device(queue, ys);
//   saxpy(y, x, 2.0F);
//   std::vector<float> result = y.get<float>();
#pragma once

#include "clyth/argument.hpp"
#include "clyth/array.hpp"
#include "clyth/buffer.hpp"
#include "clyth/compiler.hpp"
#include "clyth/device.hpp"
#include "clyth/event.hpp"
#include "clyth/folds.hpp"
#include "clyth/image.hpp"
#include "clyth/kernel.hpp"
#include "clyth/linalg.hpp"
#include "clyth/opencl.hpp"
#include "clyth/queue.hpp"
#include "clyth/selection.hpp"
#include "clyth/sorting.hpp"
