-- One of the functions is on the stack: the path is in the subtree of an outermost node of theirs.
      iif(call_path_id = 0, symbol_id IN {functions}, call_path_id IN (
          SELECT below.id
          FROM (SELECT preorder, preorder_end,
                       max(preorder_end) OVER (ORDER BY preorder
                           ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS covered
                FROM call_paths CROSS JOIN call_path_info USING (id)
                WHERE call_paths.symbol_id IN {functions} AND id > 1 AND NOT recursive) AS top
          CROSS JOIN call_path_info AS below
              ON below.preorder BETWEEN top.preorder AND top.preorder_end
          WHERE covered IS NULL OR covered < top.preorder))
