#include "scratch.h"

#include "base/text.h"
#include "store/packs.h"

#define NAME PACK_PREFIX "input"

/* The seeds hold this content. */
static const char needed[] = "needed";

static bool can_read(int directory, const Digest *digest)
{
    Packs packs = PACKS_IN(directory);
    AUTO_BUFFER Buffer content = {0};
    const int result = packs_read(&packs, digest, &content);
    assert(same_text(buffer_text(&content), result == 0 ? needed : ""));
    packs_free(&packs);
    return result == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_as_scratch_file("objects/" NAME, data, size);
    AUTO_FREE char *path = path_join(scratch, "objects");
    AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const Digest digest = digest_of_bytes(needed, strlen(needed));
    const bool was_readable = can_read(directory, &digest);

    Map wanted = {0};
    Dropped dropped = {0};
    map_put(&wanted, (Key){&digest, sizeof digest}, NULL);
    const int result = pack_thin_out(directory, NAME, &wanted, &dropped);
    const bool is_readable = can_read(directory, &digest);
    assert(result == 0 && dropped.bytes <= size && is_readable == was_readable);
    map_free(&wanted, NULL);
    remove_tree(path);
    return 0;
}
