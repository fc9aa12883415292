# usage: app.rb install|scenario, as described in ../../applications.sh.
# Blogs and posts point at each other, and comments at comments.

require "active_record"
require "active_record/fixtures"

ActiveRecord::Base.establish_connection(adapter: "postgresql", database: ENV.fetch("PGDATABASE"))

class Site < ActiveRecord::Base
  has_many :blogs, dependent: :destroy
end

class Blog < ActiveRecord::Base
  belongs_to :site
  belongs_to :pinned_post, class_name: "Post"
  has_many :posts, dependent: :destroy
end

class Post < ActiveRecord::Base
  belongs_to :blog
  has_many :comments, dependent: :destroy
end

class Comment < ActiveRecord::Base
  belongs_to :post
  belongs_to :parent, class_name: "Comment"
  has_many :replies, class_name: "Comment", foreign_key: :parent_id, dependent: :destroy
end

MODELS = [Site, Blog, Post, Comment].freeze

def create_tables
  ActiveRecord::Migration.verbose = false
  ActiveRecord::Schema.define do
    create_table(:sites) { |t| t.text :name }
    create_table(:blogs) { |t| t.references :site, :pinned_post }
    create_table(:posts) do |t|
      t.references :blog, null: false, index: false
      t.text :title
    end
    create_table(:comments) { |t| t.references :post, :parent }
  end
end

def insert(model, rows) = model.insert_all!(rows).rows.flatten

def install
  create_tables
  sites = insert(Site, Array.new(40) { |n| { name: "Site #{n}" } })
  blogs = insert(Blog, (sites * 3).map { |site| { site_id: site } })
  posts = insert(Post, (blogs * 3).map { |blog| { blog_id: blog, title: "News" } })
  Blog.upsert_all(blogs.zip(posts.last(blogs.size)).map { |id, post| { id: id, pinned_post_id: post } })
  3.times.reduce([]) do |parents, _|
    insert(Comment, posts.zip(parents).map { |post, parent| { post_id: post, parent_id: parent } })
  end
end

def destroy(record, expected)
  before = MODELS.sum(&:count)
  record.destroy!
  deleted = before - MODELS.sum(&:count)
  raise "#{deleted} rows went, not #{expected}" unless deleted == expected
end

def save
  blog = Blog.create!(site: Site.new(name: "New"))
  blog.update!(pinned_post: blog.posts.create!(title: "Hello"))
end

def delete_thread = destroy(Comment.find(5), 3)
def delete_cycle = destroy(Blog.find(2), 1 + 3 + 9)
def delete_site = destroy(Site.find(3), 1 + 3 + 9 + 27)

# Rails tries to switch constraints off for this, which only a superuser may do.
def load_fixtures
  ActiveRecord::FixtureSet.create_fixtures("#{__dir__}/fixtures", %w[comments posts blogs sites])
  reply = Comment.find(ActiveRecord::FixtureSet.identify(:reply))
  raise "the fixtures are not linked" unless reply.parent.post.blog.site.name == "Loaded"
end

def scenario
  %i[save delete_thread delete_cycle delete_site load_fixtures].each do |step|
    begin
      send(step)
    rescue ActiveRecord::InvalidForeignKey => e
      puts "refused #{step} #{e.message.lines.first}"
    end
    MODELS.each do |model|
      model.order(:id).pluck(*model.column_names).each { |row| puts ["after", step, model, *row].join(" ") }
    end
  end
end

send(ARGV.fetch(0))
