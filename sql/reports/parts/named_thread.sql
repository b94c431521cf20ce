-- The process has one of the names, or the thread had it at the time. Merging each thread's
      -- names with its samples finds the latest name in one pass, however often it changed.
      (comm_id IN (SELECT id FROM {db}comms WHERE comm IN ({names})) OR id IN (
          WITH named AS (SELECT id, c_thread_id FROM {db}comms WHERE comm IN ({names})),
          history (thread_id, time, sample_id, comm_id) AS (
              SELECT c_thread_id, c_time, 0, id FROM {db}comms
              UNION ALL
              SELECT thread_id, iif(time = -1, 9e999, time), id, 0 FROM {db}samples
              WHERE thread_id IN (SELECT c_thread_id FROM named)
                AND comm_id NOT IN (SELECT id FROM named))
          SELECT sample_id
          FROM (SELECT sample_id, max(comm_id) OVER (PARTITION BY thread_id ORDER BY time) AS latest
                FROM history)
          WHERE latest IN (SELECT id FROM named)))
