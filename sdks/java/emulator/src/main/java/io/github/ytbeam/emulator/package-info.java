/**
 * An in-process YTsaurus for tests. Start with {@link io.github.ytbeam.emulator.YtEmulator}.
 *
 * <h2>What is implemented</h2>
 *
 * <ul>
 *   <li>Cypress: {@code create}, {@code get}, {@code set}, {@code list}, {@code exists}, {@code
 *       remove}, {@code copy}, {@code move} and {@code check_permission}, with map nodes, scalars,
 *       tables, attributes, expiration, {@code #id} paths, mutation ids, and {@code
 *       prerequisite_revisions} of {@code set} and {@code remove}. It refuses links, other node
 *       types, wildcards, and copying or moving dynamic tables.
 *   <li>Master transactions: starting, pinging, committing, aborting and {@code lock}, with nesting
 *       and timeouts. It refuses waitable locks, {@code unlock}, deadlines, prerequisites, and
 *       their use over RPC.
 *   <li>Static tables: {@code write_table}, {@code read_table}, {@code concatenate} and {@code
 *       alter_table}, and the attributes {@code row_count}, {@code data_weight}, {@code
 *       chunk_count}, {@code sorted_by} and {@code schema_mode}. It refuses {@code write_table} to
 *       a dynamic table, ranges of a dynamic table, {@code partition_tables}, limits by chunk or
 *       offset, sampling, {@code rename_columns} and {@code uniqualize_chunks}.
 *   <li>Queues: {@code pull_queue}, {@code get_tablet_infos}, {@code trim_rows}, consumers,
 *       registrations, and {@code pull_queue_consumer} and {@code advance_queue_consumer} with
 *       their older names. It refuses producers, a consumer on another cluster than its queue, and
 *       all of these over RPC except the advance.
 *   <li>Dynamic tables: mounting, unmounting, freezing, unfreezing, resharding, altering and {@code
 *       get_table_pivot_keys}, with every column type and computed keys. It refuses a tablet count
 *       without {@code uniform} for a sorted table, renamed columns and {@code $ttl}.
 *   <li>Replication: replicated tables and queues, sorted chaos tables, the attributes {@code
 *       replicas} and {@code upstream_replica_id}, and {@code require_sync_replica}. It refuses
 *       creating them or altering replicas over HTTP, reads of queue replicas, and writes to a
 *       chaos table by two paths in one transaction.
 *   <li>Rows: {@code insert_rows}, {@code delete_rows}, {@code lock_rows} and {@code lookup_rows},
 *       the aggregates {@code sum}, {@code min}, {@code max} and {@code first}, and the limits on
 *       values, rows and transactions. It refuses versioned reads, partial results and other
 *       aggregates.
 *   <li>Tablet transactions: snapshot isolation, conflicts by lock group, shared locks, leases,
 *       sequence numbers, {@code atomicity=none}, {@code generate_timestamp} and reads at a
 *       timestamp. It refuses prerequisites.
 *   <li>Queries: expressions with aliases, {@code WHERE}, {@code IN}, {@code BETWEEN}, {@code IS
 *       NULL}, tuples, {@code GROUP BY}, {@code HAVING}, {@code ORDER BY}, {@code OFFSET}, {@code
 *       LIMIT} and placeholders. It refuses joins, table aliases, subqueries, {@code LIKE}, {@code
 *       CASE} and {@code allow_full_scan=%false}.
 *   <li>Functions: arithmetic, bit operators, {@code int64}, {@code uint64}, {@code double}, {@code
 *       farm_hash}, {@code if}, {@code if_null}, {@code is_null}, {@code is_prefix}, {@code
 *       is_substr}, {@code concat}, {@code lower}, {@code upper}, {@code length} and the four
 *       aggregates.
 *   <li>HTTP: API v4, {@code /api}, {@code /hosts}, {@code /ping}, {@code /auth/whoami} and {@code
 *       discover_proxies}, with binary and text YSON, JSON, decimals as text in YSON output, type
 *       conversion, gzip, deflate and trailers.
 *   <li>RPC: the methods of {@code ApiService} 1.2 for tablet transactions, {@code ModifyRows},
 *       {@code LookupRows}, {@code SelectRows}, {@code GetTableMountInfo}, {@code
 *       GenerateTimestamps} and {@code AdvanceQueueConsumer}, and {@code Discover}. It works with
 *       or without a handshake, and with TLS, acks, checksums, legacy envelopes and LZ4. It refuses
 *       row locks, {@code upstream_replica_id}, {@code retention_timestamp}, {@code
 *       fail_on_incomplete_result=false}, several timestamps at once, and a transaction's own id,
 *       deadline or start timestamp. As on a server, rows are checked only at the commit, and no
 *       type is converted. Only {@code SelectRows} can be cancelled.
 * </ul>
 *
 * <h2>Queues</h2>
 *
 * <p>The rows of a request without {@code $tablet_index} all go to one random mounted tablet. A
 * pull skips a trimmed offset without an error, and gets error 1701 for a partition that does not
 * exist. An advance gets 3100 if its {@code old_offset} does not match, and 1700 if another is
 * concurrent. Without a registration a consumer's commands get 901, except for a {@code
 * client_side} advance. A reshard cannot append a partly trimmed tablet to another.
 *
 * <h2>Static tables and locks</h2>
 *
 * <p>In {@code write_table}, a row that breaks the schema is error 307, the order 301, unique keys
 * 306, and {@code max_row_weight} 308. {@code concatenate} takes only sources whose schemas fit the
 * destination's (316), and whose keys do not overlap if it is sorted (301). A moved or copied node
 * has a new id, and drops its expiry unless told to preserve it.
 *
 * <p>To create, move or remove a node takes an exclusive lock on it and all below it, and a shared
 * lock on its parent for that child. To change an attribute takes a shared lock for that attribute.
 * To replace a table's rows, or to append to a sorted table with {@code write_table}, takes an
 * exclusive lock. Other appends take a shared one, and land in the order of their commits.
 *
 * <p>A conflict is error 402. A snapshot lock conflicts with no other transaction, and keeps its
 * node readable by id. One transaction cannot both snapshot and change a node (400, or 401 if a
 * nested one changes it). A lock holds off a node's expiry. An {@code expiration_timeout} starts
 * anew with each command that names the node, unless the command has {@code
 * suppress_expiration_timeout_renewal}.
 *
 * <h2>Replication</h2>
 *
 * <p>A commit reaches all sync replicas, and any plain tables in its transaction, or none of them.
 * Only a sync data replica finds conflicts. A read needs such a replica, or one that has caught up
 * since the read's timestamp, and otherwise gets error 1736. Faults and latency apply only on the
 * emulator that receives the request, and closing a replica's emulator does not stop replication.
 * To make a sync replica fail, unmount or freeze its table.
 *
 * <p>A replicated table has its own tablets, and can be resharded until the first write. A write
 * gets 1714 if there are only async replicas, unless it has {@code require_sync_replica=%false}. It
 * gets 1732 while an enabled sync replica lacks commits. It gets code 1 if a sync replica is
 * disabled, or if it names a replica's path.
 *
 * <p>A chaos table has no tablets, so transactions and faults count its rows under tablet 0. A
 * write gets 11016 without an enabled sync queue, and code 1 while an enabled sync replica lacks
 * commits. A write to a replica's path goes to the whole table.
 *
 * <h2>Smaller differences from a server</h2>
 *
 * <p>The manual's page on the emulator has the main ones.
 *
 * <ul>
 *   <li>Rows that are sent before a reshard commit after it.
 *   <li>A queue's rows land in the order of their commits under either {@code commit_ordering}, and
 *       {@code barrier_timestamp} is always the present. Rows that {@code insertRows} dates back
 *       can therefore appear below an earlier barrier. There is no {@code queue_status}.
 *   <li>Each {@code write_table} makes one chunk, and both of a static table's data sizes equal its
 *       {@code data_weight}.
 *   <li>A node expires at the first command after its time. A node that has been removed, or not
 *       yet committed, has no {@code #id} path outside the transactions that hold it.
 *   <li>All emulators in a JVM share one clock and apply their commits in turn, so error 11015
 *       never arises.
 *   <li>A replica changes its mode and state at once, and has no {@code #id} path. A chaos table
 *       always has a schema, and a new era fails no write. To test that, inject error 1742.
 *   <li>Without quirks, an account or a bundle exists once it is named. With them there are still
 *       no {@code vital} entries, and a write without permission fails at once and not at its
 *       commit.
 *   <li>{@code read_table} returns all of a dynamic table's rows, as a server does only with {@code
 *       enable_dynamic_store_read}.
 *   <li>A query narrows its scan only by the first key column, and needs every tablet mounted or
 *       frozen. Only rows that pass {@code WHERE} count against {@code input_row_limit}. Comparing
 *       values of different types is an error, and a column without an alias is named by its text.
 *   <li>In a key column of type {@code any}, an entity is a null. A value of that type that is not
 *       YSON fails the commit, where a server may store it. The time zone index of a value is not
 *       checked.
 *   <li>A YSON row that names a column twice fails its request with code 1, where a server fails
 *       the commit. In JSON the last value wins.
 *   <li>Over RPC, a call's timeout is ignored, tuning options have no effect, and a reply to {@code
 *       SelectRows} has no statistics. The columns of a reply have only names and types.
 *   <li>A request for framing is declined, and pretty YSON is not indented.
 * </ul>
 */
@NullMarked
package io.github.ytbeam.emulator;

import org.jspecify.annotations.NullMarked;
