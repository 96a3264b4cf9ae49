// Trains a network with one hidden layer to tell ten kinds of picture apart, and tests it on others.
//     heddle run examples/roadmap/perceptron.cu [FOLDER [EPOCHS]]
// The folder holds MNIST's four files. By default it is Zalando's Fashion-MNIST, from dataset-fashion-mnist.
#include "idx.h"

#include <cmath>
#include <numeric>
#include <random>

constexpr int HIDDEN = 128, CLASSES = 10, BATCH = 128;
constexpr float GOAL = 85; // per cent

// Every matrix has a row for each picture of the batch, or for each input of a layer.
__device__ int column()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ int row()
{
    return blockIdx.y * blockDim.y + threadIdx.y;
}

template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, int columns, int rows, Arguments &&...arguments)
{
    dim3 block(columns > 16 ? 32 : 16, 8);
    kernel<<<dim3((columns + block.x - 1) / block.x, (rows + block.y - 1) / block.y), block>>>(arguments...);
}

__global__ void fetch(float *batch, const unsigned char *images, const int *chosen, int pixels)
{
    if (column() < pixels)
        batch[row() * pixels + column()] = images[size_t(chosen[row()]) * pixels + column()] / 255.0f;
}

// The last row of weights is the biases. Results below `least` are raised to it.
__global__ void forward(float *out, const float *in, const float *weights, int inputs, int outputs,
                        float least)
{
    int j = column(), picture = row();
    if (j >= outputs)
        return;
    float sum = weights[inputs * outputs + j];
    for (int i = 0; i < inputs; i++)
        sum += in[picture * inputs + i] * weights[i * outputs + j];
    out[picture * outputs + j] = fmaxf(sum, least);
}

// Softmax and cross-entropy: how the loss changes with each score. Also adds up the loss.
__global__ void judge(float *slopes, float *loss, const float *scores, const unsigned char *labels,
                      const int *chosen)
{
    int picture = column(), label = labels[chosen[picture]];
    const float *own = scores + picture * CLASSES;
    float best = own[0], total = 0;
    for (int j = 1; j < CLASSES; j++)
        best = fmaxf(best, own[j]);
    for (int j = 0; j < CLASSES; j++)
        total += expf(own[j] - best);
    for (int j = 0; j < CLASSES; j++)
        slopes[picture * CLASSES + j] = (expf(own[j] - best) / total - (j == label)) / BATCH;
    loss[picture] += logf(total) + best - own[label];
}

__global__ void backward(float *hidden_slopes, const float *hidden, const float *slopes, const float *weights)
{
    int i = column(), picture = row();
    float sum = 0;
    for (int j = 0; j < CLASSES; j++)
        sum += slopes[picture * CLASSES + j] * weights[i * CLASSES + j];
    hidden_slopes[picture * HIDDEN + i] = hidden[picture * HIDDEN + i] > 0 ? sum : 0;
}

// One step of Adam (Kingma and Ba, 2015), which keeps running means of each gradient and of its square.
__global__ void learn(float *weights, float *means, float *squares, const float *in, const float *slopes,
                      int inputs, int outputs, float rate)
{
    int j = column(), i = row(), at = i * outputs + j;
    if (j >= outputs || i > inputs)
        return;
    float gradient = 0;
    if (i < inputs)
        for (int picture = 0; picture < BATCH; picture++)
            gradient += in[picture * inputs + i] * slopes[picture * outputs + j];
    else
        for (int picture = 0; picture < BATCH; picture++)
            gradient += slopes[picture * outputs + j];
    // A mean that faded away would become a denormal number, which is slow on a CPU.
    means[at] = 0.9f * means[at] + 0.1f * gradient + 1e-20f;
    squares[at] = 0.999f * squares[at] + 0.001f * gradient * gradient + 1e-20f;
    weights[at] -= rate * means[at] / (sqrtf(squares[at]) + 1e-8f);
}

struct Pictures {
    Idx images, labels;
    int count, pixels;

    Pictures(const std::string &stem)
        : images(read_idx(stem + "-images-idx3-ubyte", 3)), labels(read_idx(stem + "-labels-idx1-ubyte", 1)),
          count(images.sizes[0]), pixels(images.sizes[1] * images.sizes[2])
    {
        if (labels.sizes[0] != images.sizes[0])
            labels.refuse("has " + std::to_string(labels.sizes[0]) + " labels for " + std::to_string(count) +
                          " images");
        if (*std::max_element(labels.data.begin(), labels.data.end()) >= CLASSES)
            labels.refuse("has a label above 9");
        if (pixels > 256 * 256)
            images.refuse("has images of more than 65536 pixels");
    }

    // The pictures' numbers, and the first of them again to fill the last batch.
    std::vector<int> in_order() const
    {
        std::vector<int> order((count + BATCH - 1) / BATCH * BATCH);
        for (size_t i = 0; i < order.size(); i++)
            order[i] = i % count;
        return order;
    }
};

struct Layer {
    int inputs, outputs;
    DeviceArray<float> weights, means, squares, out, slopes;

    static std::vector<float> random_weights(int inputs, int outputs)
    {
        std::vector<float> weights((inputs + 1) * outputs);
        for (float &weight : weights)
            weight = (2 * random_fraction() - 1) * sqrtf(3.0f / inputs);
        return weights;
    }
    Layer(int inputs, int outputs)
        : inputs(inputs), outputs(outputs), weights(random_weights(inputs, outputs)),
          means((inputs + 1) * outputs), squares((inputs + 1) * outputs), out(BATCH * outputs),
          slopes(BATCH * outputs)
    {
    }
    void run(const float *in, float least)
    {
        launch(forward, outputs, BATCH, out, in, weights, inputs, outputs, least);
    }
    void improve(const float *in, float rate)
    {
        launch(learn, outputs, inputs + 1, weights, means, squares, in, slopes, inputs, outputs, rate);
    }
};

struct Network {
    DeviceArray<float> batch, loss{BATCH};
    Layer first, second{HIDDEN, CLASSES};

    Network(int pixels) : batch(BATCH * pixels), first(pixels, HIDDEN)
    {
    }
    void look_at(const unsigned char *images, const int *chosen)
    {
        launch(fetch, first.inputs, BATCH, batch, images, chosen, first.inputs);
        first.run(batch, 0);
        second.run(first.out, -INFINITY);
    }
    void learn_from(const unsigned char *labels, const int *chosen, float rate)
    {
        judge<<<1, BATCH>>>(second.slopes, loss, second.out, labels, chosen);
        launch(backward, HIDDEN, BATCH, first.slopes, first.out, second.slopes, second.weights);
        second.improve(first.out, rate);
        first.improve(batch, rate);
    }
    float take_loss()
    {
        finish_kernels();
        std::vector<float> losses = loss.to_host();
        loss.clear();
        return std::accumulate(losses.begin(), losses.end(), 0.0f) / BATCH;
    }
};

static float measure_accuracy(Network &network, const Pictures &test)
{
    DeviceArray<unsigned char> images(test.images.data);
    DeviceArray<int> order(test.in_order());
    int right = 0;
    for (int start = 0; start < test.count; start += BATCH) {
        network.look_at(images, order + start);
        std::vector<float> scores = network.second.out.to_host();
        for (int i = 0; i < BATCH && start + i < test.count; i++) {
            const float *own = &scores[i * CLASSES];
            right += std::max_element(own, own + CLASSES) - own == test.labels.data[start + i];
        }
    }
    return 100.0f * right / test.count;
}

int main(int argc, char **argv)
{
    const std::string folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
    const int epochs = argc > 2 ? parse_number(argv[2], "the count of epochs", 1, 1000) : 3;
    const Pictures training(folder + "/train"), test(folder + "/t10k");
    if (test.images.sizes[1] != training.images.sizes[1] || test.pixels != training.pixels)
        test.images.refuse("has images of another size than those for training");
    setvbuf(stdout, nullptr, _IOLBF, 0);
    print_device();
    printf("data        %d pictures to learn from, and %d for the test\n", training.count, test.count);

    DeviceArray<unsigned char> images(training.images.data), labels(training.labels.data);
    Network network(training.pixels);
    std::vector<int> order = training.in_order();
    std::mt19937 generator;
    const int batches = order.size() / BATCH;
    const auto start = std::chrono::steady_clock::now();
    float accuracy = 0;
    for (int epoch = 0; epoch < epochs; epoch++) {
        std::shuffle(order.begin(), order.end(), generator);
        DeviceArray<int> shuffled(order);
        for (int done = 0, shown = 0; done < batches;) {
            float rate = 0.002f * (1 - float(epoch * batches + done) / (epochs * batches));
            network.look_at(images, shuffled + done * BATCH);
            network.learn_from(labels, shuffled + done * BATCH, rate);
            if (++done % 100 == 0 || done == batches) {
                printf("epoch %-5d batch %d of %d, loss %.3f\n", epoch + 1, done, batches,
                       network.take_loss() / (done - shown));
                shown = done;
            }
        }
        accuracy = measure_accuracy(network, test);
        printf("epoch %-5d %.2f%% of the test is right, after %.1f s\n", epoch + 1, accuracy,
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    printf("check       %s: %.2f%% right, and the goal is %.0f%%\n", accuracy >= GOAL ? "PASSED" : "FAILED",
           accuracy, GOAL);
    return accuracy >= GOAL ? EXIT_SUCCESS : EXIT_FAILURE;
}
