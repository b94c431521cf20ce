-- The process has one of the names, or the thread had it at the time. Most samples follow their
      -- thread's last change of name. For the others, merging each thread's names with its samples
      -- finds the latest name in one pass, however often it changed.
      (comm_id IN (SELECT id FROM comms WHERE comm IN ({names})) OR id IN (
          WITH named AS (SELECT id, c_thread_id FROM comms WHERE comm IN ({names})),
          last_names (thread_id, last_id, since) AS MATERIALIZED (
              SELECT c_thread_id, max(id), max(c_time) FROM comms
              WHERE c_thread_id IN (SELECT c_thread_id FROM named) GROUP BY 1),
          candidates AS NOT MATERIALIZED (
              SELECT id, thread_id, time, last_id, time = -1 OR time >= since AS is_late
              FROM items CROSS JOIN last_names USING (thread_id)
              WHERE comm_id NOT IN (SELECT id FROM named)),
          history (thread_id, time, sample_id, comm_id) AS (
              SELECT c_thread_id, c_time, 0, id FROM comms
              UNION ALL
              SELECT thread_id, time, id, 0 FROM candidates WHERE NOT is_late)
          SELECT sample_id
          FROM (SELECT id AS sample_id, last_id AS latest FROM candidates WHERE is_late
                UNION ALL
                SELECT sample_id, max(comm_id) OVER (PARTITION BY thread_id ORDER BY time)
                FROM history)
          WHERE latest IN (SELECT id FROM named)))
