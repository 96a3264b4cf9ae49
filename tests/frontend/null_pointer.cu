// Host code that stores through a null pointer crashes, as it does under gcc. Clang would drop the store.
// RUN: %nvcc -O3 %s -o %t && not --crash %t
int main(int argc, char **)
{
    float *results = nullptr;
    for (int i = 0; i < argc; i++)
        results[i] = 1;
}
