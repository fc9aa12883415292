-- Gives every TPC-H key the type :type, uuid or text.  Keys of different tables no longer overlap.
SELECT format('ALTER TABLE %I %s', table_name, string_agg(format(
           CASE :'type' WHEN 'uuid' THEN 'ALTER %1$I TYPE uuid USING md5(%2$L || %1$I)::uuid'
                        ELSE 'ALTER %1$I TYPE text USING %2$L || lpad(%1$I::text, 10, ''0'')' END,
           column_name, upper(substring(column_name FROM '_(.*)key'))), ', '))
FROM information_schema.columns WHERE table_schema = 'public' AND column_name LIKE '%key'
GROUP BY table_name \gexec
