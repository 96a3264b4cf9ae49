/* An operator as a node of a graph. A trial on stand-ins tells the results' shapes. The node then keeps the
 * addresses of arguments and results, and as on a card it keeps none of their memory alive. */
#pragma once

#include "operator.h"

namespace heddle
{

class Node
{
  public:
    Node(const Operator &op, const Operator::Call &call, const Stack &results)
        : op(op), arguments(call.stack), device(call.device), draw(call.draw)
    {
        for (IValue &argument : arguments)
            change_tensors(argument, [&](const Tensor &tensor) {
                bool is_value =
                    tensor.is_cpu() && !op.is_copy && !tensor.unsafeGetTensorImpl()->is_wrapped_number();
                return is_value ? tensor.clone() : tensor.is_cpu() ? tensor : address_of(tensor);
            });
        for (const IValue &result : results)
            each_tensor(result, [&](const Tensor &tensor) { targets.push_back(address_of(tensor)); });
    }

    static bool replay(const void *data, uint64_t)
    {
        const Node &node = **(Node *const *)data;
        try {
            node.run();
            return true;
        } catch (const std::exception &error) {
            auto *own = dynamic_cast<const c10::Error *>(&error);
            fprintf(stderr, "heddle: %s failed in a graph: %s\n", node.op.name,
                    own ? own->what_without_backtrace() : error.what());
            return false;
        }
    }

  private:
    const Operator &op;
    Stack arguments;
    std::vector<Tensor> targets;
    c10::Device device;
    std::optional<Draw> draw;

    static Tensor address_of(const Tensor &tensor)
    {
        const c10::Storage &storage = tensor.storage();
        return move_to(make_storage({storage.mutable_data(), storage.device()}, storage.nbytes(), nullptr),
                       tensor);
    }

    void run() const
    {
        Operator::BelowModes below;
        Stack stack = arguments;
        Aliases aliases(device);
        op.run({stack, device, draw}, aliases);
        auto target = targets.begin();
        for (const IValue &value : stack)
            each_tensor(value, [&](const Tensor &result) {
                TORCH_CHECK(target != targets.end() && target->sizes() == result.sizes(),
                            "the shape of its result depends on the data");
                aliases.alias(*target++, true).copy_(result); /* which does nothing if they are the same */
            });
        aliases.write_back();
    }
};

inline void Operator::capture(const Call &call, cudaStream_t stream) const
{
    bool gives_number = !schema.returns().empty() &&
                        !schema.returns()[0].type()->isSubtypeOf(*c10::TensorType::get()) &&
                        schema.returns()[0].type()->kind() != c10::TypeKind::ListType;
    TORCH_CHECK(!has_dynamic_shape && !gives_number, name,
                " makes the host wait for the device: operation not permitted when stream is capturing");
    Stack results;
    try {
        run_and_adopt({results = call.stack, call.device, call.draw}, 0); /* which is a valid index */
    } catch (const c10::Error &) {
        run_and_adopt({results = call.stack, call.device, call.draw}, 1); /* and this a valid divisor */
    }

    cudaStreamCaptureStatus status;
    cudaGraph_t graph = nullptr;
    cudaUserObject_t owner;
    C10_CUDA_CHECK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph));
    Node *node = new Node(*this, call, results);
    auto destroy = [](void *data) { delete (Node *)data; };
    C10_CUDA_CHECK(cudaUserObjectCreate(&owner, node, destroy, 1, cudaUserObjectNoDestructorSync));
    C10_CUDA_CHECK(cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove));
    heddle_routine routine = {name, Node::replay, 1, &node, sizeof node};
    C10_CUDA_CHECK((cudaError_t)heddle_launch_routine(stream, &routine));
    call.stack = std::move(results);
}

} // namespace heddle
