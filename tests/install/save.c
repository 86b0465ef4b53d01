/* Writes a checkpoint and opens it. */
#include <uni20/uni20.h>

int main(void)
{
    uni20_checkpoint *file;
    if (uni20_checkpoint_create(&file, "saved.h5") || uni20_checkpoint_commit(file) ||
        uni20_checkpoint_close(file) || uni20_checkpoint_open(&file, "saved.h5") ||
        uni20_checkpoint_close(file)) {
        puts(uni20_last_error());
        return 1;
    }
    return 0;
}
