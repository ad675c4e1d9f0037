#include "store/packs.h"

#include "base/file.h"
#include "base/text.h"

#include <endian.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Digest digest;
    uint32_t size; /* little-endian */
} EntryHeader;

typedef struct {
    off_t offset; /* of the content */
    uint32_t size;
    uint32_t pack; /* an index into `names` */
} Slot;

typedef struct {
    Digest digest;
    Slot slot;
} PackEntry;

static Key key_of(const Digest *digest)
{
    return (Key){digest, sizeof *digest};
}

static int open_pack(int directory, const char *name)
{
    return or_errno(openat(directory, name, O_RDONLY | O_CLOEXEC));
}

/* Moves on to the next entry, from a zeroed one. Returns 1, or 0 where the whole entries end. */
static int next_entry(int pack, off_t pack_size, PackEntry *entry)
{
    const off_t start = entry->slot.offset + entry->slot.size;
    EntryHeader header;
    const int got = or_errno(TEMP_FAILURE_RETRY(pread(pack, &header, sizeof header, start)));
    if (got != sizeof header)
        return got < 0 ? got : 0;
    entry->digest = header.digest;
    entry->slot.offset = start + got;
    entry->slot.size = le32toh(header.size);
    if (entry->slot.size > LARGEST_PACKED)
        return -EBADMSG;
    return entry->slot.offset + entry->slot.size <= pack_size;
}

static int read_entry(int pack, const PackEntry *entry, Buffer *out)
{
    const size_t size = entry->slot.size;
    char *const bytes = buffer_reserve(out, size);
    const int got = or_errno(TEMP_FAILURE_RETRY(pread(pack, bytes, size, entry->slot.offset)));
    const Digest found = digest_of_bytes(bytes, got < 0 ? 0 : (size_t)got);
    const bool is_sound = got == (int)size && same_digest(&found, &entry->digest);
    buffer_commit(out, is_sound ? size : 0);
    return is_sound ? 0 : got < 0 ? got : -EBADMSG;
}

static void remember(Packs *packs, const Digest *digest, Slot slot)
{
    Slot *const copy = NEW(Slot);
    *copy = slot;
    free(map_put(&packs->slots, key_of(digest), copy));
}

/* What cannot be read is as good as missing: it is saved again, or its restore fails. */
static void index_pack(Packs *packs, const char *name)
{
    AUTO_CLOSE int pack = open_pack(packs->directory, name);
    const off_t size = pack < 0 ? -1 : lseek(pack, 0, SEEK_END);
    if (size < 0)
        return;
    PackEntry entry = {.slot.pack = (uint32_t)packs->names.count};
    list_add(&packs->names, name);
    while (next_entry(pack, size, &entry) > 0)
        remember(packs, &entry.digest, entry.slot);
}

static void index_all(Packs *packs)
{
    if (packs->is_indexed)
        return;
    packs->is_indexed = true;
    AUTO_LIST StringList names = {0};
    list_directory_at(packs->directory, ".", &names);
    for (size_t i = 0; i < names.count; i++)
        if (after_prefix(names.items[i], PACK_PREFIX))
            index_pack(packs, names.items[i]);
}

int packs_read(Packs *packs, const Digest *digest, Buffer *out)
{
    index_all(packs);
    const Slot *const slot = map_get(&packs->slots, key_of(digest));
    if (!slot)
        return -ENOENT;
    AUTO_CLOSE int pack = open_pack(packs->directory, packs->names.items[slot->pack]);
    return pack < 0 ? pack : read_entry(pack, &(PackEntry){*digest, *slot}, out);
}

const char *packs_name_of(const Packs *packs, const Digest *digest)
{
    return packs->names.items[((const Slot *)map_get(&packs->slots, key_of(digest)))->pack];
}

static int begin_pack(Packs *packs)
{
    AUTO_FREE char *name = NULL;
    int pack = -EEXIST;
    for (unsigned i = 0; pack == -EEXIST; i++) {
        replace_text(&name, format_text(PACK_PREFIX "%d-%u", getpid(), i));
        pack = or_errno(openat(packs->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               S_IRUSR | S_IWUSR));
    }
    if (pack < 0)
        return pack;
    list_add(&packs->names, name);
    packs->own = pack;
    packs->own_size = 0;
    return 0;
}

static int append(Packs *packs, const Digest *digest, const void *bytes, size_t size)
{
    int result = packs->own < 0 ? begin_pack(packs) : 0;
    if (result < 0)
        return result;
    const EntryHeader header = {*digest, htole32((uint32_t)size)};
    AUTO_BUFFER Buffer entry = {0};
    buffer_append(&entry, &header, sizeof header);
    buffer_append(&entry, bytes, size);
    result = write_all(packs->own, entry.data, entry.length);
    if (result == 0)
        packs->own_size += (off_t)entry.length;
    /* Half an entry would swallow the next. If it cannot be taken back, it ends this pack. */
    else if (ftruncate(packs->own, packs->own_size) < 0 ||
             lseek(packs->own, packs->own_size, SEEK_SET) < 0)
        close_descriptor(&packs->own);
    return result;
}

int packs_add(Packs *packs, const Digest *digest, const void *bytes, size_t size)
{
    index_all(packs);
    const int result = append(packs, digest, bytes, size);
    if (result == 0)
        remember(packs, digest,
                 (Slot){.offset = packs->own_size - (off_t)size,
                        .size = (uint32_t)size,
                        .pack = (uint32_t)packs->names.count - 1});
    return result;
}

void packs_free(Packs *packs)
{
    close_descriptor(&packs->own);
    list_free(&packs->names);
    map_free(&packs->slots, free);
}

typedef struct {
    PackEntry *kept;
    size_t kept_count;
    Dropped dropped;
} Thinning;

/* Unwanted entries are checked too: one may seem so only because its header is damaged. */
static int sift(int pack, Map *wanted, Thinning *thinning)
{
    const off_t size = lseek(pack, 0, SEEK_END);
    if (size < 0)
        return or_errno(size);
    for (PackEntry entry = {0};;) {
        AUTO_BUFFER Buffer content = {0};
        int result = next_entry(pack, size, &entry);
        /* An entry that was cut off looks like one whose size is damaged, and that hides others. */
        if (result == 0 && entry.slot.offset + entry.slot.size > size && map_count(wanted) > 0)
            return -EBADMSG;
        if (result <= 0)
            return result;
        result = read_entry(pack, &entry, &content);
        if (result < 0)
            return result;
        if (map_contains(wanted, key_of(&entry.digest))) {
            map_remove(wanted, key_of(&entry.digest));
            APPEND(thinning->kept, thinning->kept_count, entry);
        } else {
            thinning->dropped.count++;
            thinning->dropped.bytes += entry.slot.size;
        }
    }
}

/* The copy is on disk before the original goes. */
static int copy_kept(int directory, int pack, const Thinning *thinning)
{
    Packs copy = PACKS_IN(directory);
    int result = 0;
    for (size_t i = 0; i < thinning->kept_count && result == 0; i++) {
        AUTO_BUFFER Buffer content = {0};
        result = read_entry(pack, &thinning->kept[i], &content);
        if (result == 0)
            result = append(&copy, &thinning->kept[i].digest, content.data, content.length);
    }
    if (result == 0 && copy.own >= 0)
        result = or_errno(fsync(copy.own) < 0 ? -1 : fsync(directory));
    if (result < 0 && copy.names.count > 0)
        unlinkat(directory, copy.names.items[0], 0);
    packs_free(&copy);
    return result;
}

int pack_thin_out(int directory, const char *name, Map *wanted, Dropped *dropped)
{
    AUTO_CLOSE int pack = open_pack(directory, name);
    if (pack < 0)
        return pack;
    Thinning thinning = {0};
    int result = sift(pack, wanted, &thinning);
    /* What is damaged stays, to be mended by hand. */
    const bool stays =
        result == -EBADMSG || (thinning.kept_count > 0 && thinning.dropped.count == 0);
    if (result == 0 && !stays)
        result = copy_kept(directory, pack, &thinning);
    free(thinning.kept);
    if (stays)
        return 0;
    if (result == 0)
        result = or_errno(unlinkat(directory, name, 0));
    if (result == 0) {
        dropped->count += thinning.dropped.count;
        dropped->bytes += thinning.dropped.bytes;
    }
    /* Packs that need no copying may yet make room. */
    return result == -ENOSPC || result == -EDQUOT ? 0 : result;
}
